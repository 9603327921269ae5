// Televisions and monitors. A figure that has never been outside one is a picture, however real it looks.
// A screen gives itself away by its frame, if that is square to the camera, or by its cuts from shot to shot.
#pragma once

#include <vector>

#include "background/disturbance.hpp"
#include "tracking/parts.hpp"

namespace harec {

class Screens {
 public:
  static constexpr std::size_t kMax = 8;

  Screens() { screens_.reserve(kMax + 1); }
  void reset();
  void warp(const Warp& warp);
  void add(const Rect& screen);
  void watch_for_cuts(const Parts& parts, const Grid& grid, float elapsed);
  void look_for_frame(const Rect& figure, const Bytes& luma, const Grid& grid);

  // The screen that holds all of `range`, or an empty rectangle.
  Rect around(const Rect& range) const;
  const std::vector<Rect>& all() const { return screens_; }

 private:
  std::vector<Rect> screens_;  // the newest last
  Rect last_cut_;
  float since_cut_s_ = 0;
  int cuts_ = 0;  // in that same place
};

}  // namespace harec
