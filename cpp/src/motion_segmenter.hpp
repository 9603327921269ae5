// Finds people by motion segmentation: background, foreground, blobs and tracker, and the feedback
// between them. The tracker tells the background which foreground is people and must not be learnt.
// It segments about 15 frames a second.
#pragma once

#include "background/ghosts.hpp"
#include "background/signal_watch.hpp"
#include "harec/scene.hpp"
#include "tracking/tracker.hpp"

namespace harec {

class MotionSegmenter {
 public:
  MotionSegmenter() { arrivals_.reserve(kMaxTracked); }
  void reset();
  // Whether the picture has a signal. The rest need the last one to have had.
  bool sees(const Grid& grid, const Bytes& image) { return signal_.update(grid, image); }
  // `allowed` is 255 on every cell that may be foreground.
  Status update(const Grid& grid, const Bytes& image, const Bytes& allowed, float elapsed, Tracker& tracker);
  // Begins with a background that was learnt earlier, and the foreground that it then had.
  void resume(const Backdrop& earlier, const Bytes& image, const Bytes& allowed, Tracker& tracker);
  // Whether there is a background for frames of this size.
  bool knows(const Grid& grid) const { return grid_.same_frame(grid.frame_width, grid.frame_height); }
  // Whether update() would leave a frame unread that comes so long after the last.
  bool passes_over(const Grid& grid, float elapsed) const;
  // For when the picture is about to be seen in another channel: the caller translates the background.
  Background& recolour() {
    signal_.reset();
    return background_;
  }

  const Bytes& background() const { return background_.expected(); }
  // Of the last frame that was segmented.
  const Bytes& foreground() const { return foreground_.mask(); }
  // Of the last frame, even if it was passed over. Takes the last update's arguments.
  const Bytes& latest_foreground(const Bytes& image, const Bytes& allowed);

 private:
  void segment(const Grid& grid, const Bytes& image, const Bytes& allowed, Tracker& tracker);
  void start_over(const Grid& grid, const Bytes& image, const Warp& warp, const TrackStates& tracks);
  void rebuild(const Grid& grid, const Bytes& image, const Warp& warp, const TrackStates& tracks);
  void sweep_ghosts(const Bytes& image, const TrackStates& tracks);
  void hold_people(const TrackStates& tracks);
  void absorb_abandoned(const Bytes& image);
  void learn(const Bytes& image, const TrackStates& tracks);

  Grid grid_;  // of no size until there is a background
  Background background_;
  Foreground foreground_;
  DisturbanceWatch watch_;
  GhostSweeper ghosts_;
  BlobFinder finder_;
  Parts parts_;
  Backdrop backdrop_;
  Bytes held_;
  std::vector<Arrival> arrivals_;
  SignalWatch signal_;
  bool resting_ = false;
  // latest_foreground() works on copies, so that asking changes no later result.
  Background spare_background_;
  Foreground spare_foreground_;

  // The seconds since the background was started, and since each step last ran.
  float settled_s_ = 0;
  float unsegmented_s_ = 0;
  float untracked_s_ = 0;  // up to the last segmented frame: 0 unless that may have been a disturbance
  float unswept_s_ = 0;
  float unlearnt_s_ = 0;
};

}  // namespace harec
