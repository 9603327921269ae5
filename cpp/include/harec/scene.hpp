// Where the people are: working image, background model and tracks. It knows nothing of actions.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "harec/image.hpp"
#include "harec/memory.hpp"

namespace harec {

inline constexpr int kMaxPeople = 16;

enum class Status : std::uint8_t { ok, calibrating, no_signal };

struct Track {
  std::int64_t id = 0;  // from 1, never reused
  Box box;              // inside the frame, at least one pixel each way
};

// How much a target needs to be looked at.
enum class Attention : std::uint8_t {
  full,
  sceptical,   // taken for a thing: the network clings to a bad first impression, so it must look afresh now
               // and then
  occasional,  // a person who has been still for some seconds
  settled,     // and was clearly seen so: the network has nothing to add until the picture changes
  obstructed,  // at rest behind someone else, so that a look would mislead
};

// Anything that is being followed, whether or not it is known to be a person.
struct Target : Track {
  Box extent;  // of its foreground
  Box aim;     // what a glimpse of it should show
  bool reported = false;
  Attention attention = Attention::full;
};

// What the body network made of a target.
struct Judgement {
  float person = 0;  // probabilities
  float standing = 0;
  Box body;
};

// What a caller with a person detector or silhouettes knows about a frame. It is never overruled, and on
// such a frame nobody new is reported without it.
struct Hints {
  const std::vector<Box>* boxes = nullptr;  // finite, of positive size; may reach outside the frame
  std::optional<ImageView> mask;            // the frame's size, one channel, non-zero on people
};

class Scene {
 public:
  // With `people_only`, what moves is reported only once judge() has confirmed it. With `cropped`, the whole
  // frame is one person's box unless there are others.
  explicit Scene(bool people_only = false, bool cropped = false);
  ~Scene();

  // Non-zero pixels are never foreground. The mask has any size and is stretched over the frame.
  void ignore(const ImageView& mask);
  // Forgets everything but the ignored areas and the ids already used.
  void reset();
  // `elapsed` is the seconds since the last frame: 0 for the first, otherwise positive, up to minutes.
  void update(const ImageView& frame, double elapsed, const Hints& hints);

  // Takes the network's word on a target of the last frame, `elapsed` seconds after its last.
  void judge(std::int64_t id, const Judgement& judgement, float elapsed);

  Memory remember() const;
  // Starts afresh. The first frame with a signal takes the memory up if it shows the same scene. Throws
  // std::invalid_argument, before anything changes, for a memory that remember() cannot have made.
  void recall(Memory memory);

  Status status() const;
  // At most kMaxPeople, the most prominent first.
  const std::vector<Track>& tracks() const;
  // The same, followed by what is not reported.
  const std::vector<Target>& targets() const;
  // The last frame as the scene sees it: with its shake measured, and in one channel if that shows people
  // better. It borrows the caller's pixels.
  ImageView seen_frame() const;
  // Whether the last frame came too soon to be segmented, so that only the surroundings of what is being
  // followed were read. Fetching a frame from memory costs more than all that is then done with it.
  bool skimmed() const;
  // The last frame in grey at working size. After a skim it reads the rest, so the pixels must still be
  // there.
  ImageView working_luma();
  // The foreground (0 or 255) at the same size, of the last frame that was segmented: under 0.11 s earlier.
  ImageView working_foreground() const;
  // Writes the last frame's own foreground, at its size and in packed rows. What has only just appeared may
  // be missing after a skim.
  void draw_foreground(std::uint8_t* out) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace harec
