#include "features/papers/moments.hpp"

#include <cmath>

namespace harec {
namespace {

constexpr double kDegreesPerRadian = 57.29577951308232;
// Second moments closer than this, relative to their size, differ by rounding alone.
constexpr double kRounding = 1e-9;

}  // namespace

void Moments::add(const Run& run) {
  if (m00_ == 0) {
    origin_x_ = run.left;
    origin_y_ = run.y;
  }
  const double count = run.length();
  const double middle = run.left - origin_x_ + (count - 1) / 2;
  const double spread = count * (count * count - 1) / 12;
  const double x = count * middle;
  const double xx = x * middle + spread;
  const double y = run.y - origin_y_;
  m00_ += count;
  m10_ += x;
  m01_ += count * y;
  m20_ += xx;
  m11_ += x * y;
  m02_ += count * y * y;
  m30_ += middle * (xx + 2 * spread);
  m21_ += xx * y;
  m12_ += x * y * y;
  m03_ += count * y * y * y;
}

Moments::Central Moments::central() const {
  const double x = m10_ / m00_;
  const double y = m01_ / m00_;
  const double xx = m20_ - x * m10_;
  const double xy = m11_ - x * m01_;
  const double yy = m02_ - y * m01_;
  return {xx,
          xy,
          yy,
          m30_ - x * (3 * xx + x * m10_),
          m21_ - x * (2 * xy + x * m01_) - y * xx,
          m12_ - y * (2 * xy + y * m10_) - x * yy,
          m03_ - y * (3 * yy + y * m01_)};
}

double Moments::eccentricity() const {
  const Central mu = central();
  // Each pixel is a unit square, with a variance of 1/12 each way, so even one pixel has an ellipse.
  const double sum = mu.xx + mu.yy + m00_ / 6;
  const double difference = std::sqrt((mu.xx - mu.yy) * (mu.xx - mu.yy) + 4 * mu.xy * mu.xy);
  return std::sqrt(2 * difference / (sum + difference));
}

double Moments::orientation() const {
  const Central mu = central();
  // Otherwise rounding would choose between -90 and 90 for an upright shape, and any angle for a round one.
  const double rounding = kRounding * (mu.xx + mu.yy);
  if (std::abs(mu.xy) <= rounding) return mu.yy - mu.xx > rounding ? 90 : 0;
  return std::atan2(-2 * mu.xy, mu.xx - mu.yy) / 2 * kDegreesPerRadian;
}

std::array<double, 7> Moments::hu() const {
  const Central mu = central();
  const double second = 1 / (m00_ * m00_);
  const double third = second / std::sqrt(m00_);
  const double stretch = (mu.xx - mu.yy) * second;
  const double shear = 2 * mu.xy * second;
  const double a = (mu.xxx - 3 * mu.xyy) * third;
  const double b = (3 * mu.xxy - mu.yyy) * third;
  const double c = (mu.xxx + mu.xyy) * third;
  const double d = (mu.xxy + mu.yyy) * third;
  const double along_c = c * (c * c - 3 * d * d);
  const double along_d = d * (3 * c * c - d * d);
  return {(mu.xx + mu.yy) * second,
          stretch * stretch + shear * shear,
          a * a + b * b,
          c * c + d * d,
          a * along_c + b * along_d,
          stretch * (c * c - d * d) + 2 * shear * c * d,
          b * along_c - a * along_d};
}

}  // namespace harec
