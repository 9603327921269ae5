// Gives stable ids to boxes that somebody else has found. The boxes themselves are never altered.
#pragma once

#include <vector>

#include "harec/scene.hpp"

namespace harec {

class BoxTracker {
 public:
  BoxTracker();
  void reset() { people_.clear(); }
  void rescale(float scale_x, float scale_y);
  // Lets time pass without boxes.
  void wait(float elapsed);
  // Appends this frame's people to `tracks`, the most prominent first. New ids count on from `last_id`.
  void update(const std::vector<Box>& boxes, int frame_width, int frame_height, float elapsed,
              std::int64_t& last_id, std::vector<Track>& tracks);

 private:
  struct FollowedBox {
    Track track;
    float velocity_x = 0;  // pixels a second
    float velocity_y = 0;
    float unseen_s = 0;
    bool seen = false;  // in this frame
    bool leading = false;
  };

  void keep_largest(const std::vector<Box>& boxes, int frame_width, int frame_height);
  bool match_closest();

  std::vector<FollowedBox> people_;
  std::vector<Box> unmatched_;
};

}  // namespace harec
