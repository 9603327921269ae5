// Where the people are: working image, background model and tracks. It knows nothing of actions.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "harec/image.hpp"

namespace harec {

inline constexpr int kMaxPeople = 16;

enum class Status : std::uint8_t { ok, calibrating, no_signal };

struct Track {
  std::int64_t id = 0;  // from 1, never reused
  Box box;              // inside the frame, at least one pixel each way
};

// What a caller with a person detector or silhouettes knows about a frame. Either replaces the tracker.
struct Hints {
  const std::vector<Box>* boxes = nullptr;  // finite, of positive size; may reach outside the frame
  std::optional<ImageView> mask;            // the frame's size, one channel, non-zero on people
};

class Scene {
 public:
  Scene();
  ~Scene();

  // Non-zero pixels are never foreground. The mask has any size and is stretched over the frame.
  void ignore(const ImageView& mask);
  // Forgets everything but the ignored areas and the ids already used.
  void reset();
  // `elapsed` is the seconds since the last frame: 0 for the first, otherwise positive, up to minutes.
  void update(const ImageView& frame, double elapsed, const Hints& hints);

  Status status() const;
  // At most kMaxPeople, the most prominent first.
  const std::vector<Track>& tracks() const;
  // The last frame as the scene sees it: with its shake measured, and in one channel if that shows people
  // better. It borrows the caller's pixels.
  ImageView seen_frame() const;
  // The last frame in grey at working size, and the foreground (0 or 255) at the same size. That is of the
  // last frame that was segmented, under 0.045 s earlier.
  ImageView working_luma() const;
  ImageView working_foreground() const;
  // Writes the last frame's own foreground, at its size and in packed rows.
  void draw_foreground(std::uint8_t* out) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace harec
