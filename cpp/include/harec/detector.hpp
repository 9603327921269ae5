// Finds people with no help from the caller: background, foreground, blobs and tracker, and the feedback
// between them. The tracker tells the background which foreground is people and must not be learnt.
#pragma once

#include "harec/ghosts.hpp"
#include "harec/scene.hpp"
#include "harec/tracker.hpp"

namespace harec {

class Detector {
 public:
  Detector();
  void reset();
  // Appends this frame's people to `tracks`. `allowed` is 255 on every cell that may be foreground.
  Status update(const Grid& grid, const WorkingImage& image, const Bytes& allowed, float elapsed,
                std::int64_t& last_id, std::vector<Track>& tracks);
  // Valid after an update that had a signal.
  const Bytes& foreground() const { return foreground_.mask(); }

 private:
  bool has_signal(const Grid& grid, const WorkingImage& image);
  void start_over(const Grid& grid, const WorkingImage& image, const Warp& warp);
  void sweep_ghosts(const WorkingImage& image);
  void learn(const WorkingImage& image);
  void report(std::vector<Track>& tracks) const;

  Grid grid_;  // of no size until there is a background
  Background background_;
  Foreground foreground_;
  DisturbanceWatch watch_;
  GhostSweeper ghosts_;
  BlobFinder finder_;
  Tracker tracker_;
  Backdrop backdrop_;
  Bytes held_;
  std::vector<Arrival> arrivals_;
  Contrast usual_contrast_;
  float settled_s_ = 0;  // since the background was last started
  float unswept_s_ = 0;
  float unlearnt_s_ = 0;
};

}  // namespace harec
