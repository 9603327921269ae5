// Moments of a set of pixels, summed a run at a time in closed form: the cost follows a shape's
// height, not its area.
#pragma once

#include <array>

#include "imaging/runs.hpp"

namespace harec {

class Moments {
 public:
  void add(const Run& run);

  double area() const { return m00_; }
  // The rest need at least one pixel.
  double centre_x() const { return origin_x_ + m10_ / m00_; }
  double centre_y() const { return origin_y_ + m01_ / m00_; }
  // Of the ellipse with the same second moments: from 0 for a circle towards 1 for a line.
  double eccentricity() const;
  // Degrees from the x axis to that ellipse's major axis, counter-clockwise as seen, in (-90, 90].
  double orientation() const;
  // Hu's seven invariants, as OpenCV's HuMoments gives them.
  std::array<double, 7> hu() const;

 private:
  struct Central {
    double xx, xy, yy, xxx, xxy, xyy, yyy;
  };
  Central central() const;

  // Sums are taken about the first pixel, so that a small shape far from the corner loses no precision.
  int origin_x_ = 0;
  int origin_y_ = 0;
  double m00_ = 0, m10_ = 0, m01_ = 0, m20_ = 0, m11_ = 0, m02_ = 0, m30_ = 0, m21_ = 0, m12_ = 0, m03_ = 0;
};

}  // namespace harec
