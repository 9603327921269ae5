// The boxes that a caller has supplied for one track. They are in frame pixels, and are never altered.
#pragma once

#include "tracking/appearance.hpp"

namespace harec {

class Detection {
 public:
  // How long a detector may miss someone without their id changing.
  static constexpr float kMemoryS = 2;

  void wait(float elapsed) { age_s_ += elapsed; }
  void see(const Box& box, const Appearance& appearance);
  // For a frame with boxes, none of which is theirs.
  void miss() { missed_ = true; }
  void rescale(float scale_x, float scale_y);

  bool remembered() const { return age_s_ <= kMemoryS; }
  // The last frame that had boxes had one for them.
  bool vouches() const { return !missed_; }
  // So lately that its box is better than any other.
  bool fresh() const;
  float age_s() const { return age_s_; }
  // The last box, moved on at its speed.
  Box box() const;
  const Appearance& appearance() const { return appearance_; }

 private:
  Box box_;
  Appearance appearance_;
  float velocity_x_ = 0;
  float velocity_y_ = 0;
  float age_s_ = INFINITY;
  bool missed_ = true;
};

}  // namespace harec
