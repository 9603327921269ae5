#include "tracking/detection.hpp"

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr float kFreshS = 0.35F;
constexpr float kVelocityLagS = 0.2F;
constexpr float kAppearanceLagS = 0.5F;
constexpr float kLongestCoastS = 1;

}  // namespace

void Detection::see(const Box& box, const Appearance& appearance) {
  if (!remembered()) {
    *this = {};
    age_s_ = 0;
  } else {
    const float span = age_s_ + kVelocityLagS;
    velocity_x_ = (velocity_x_ * kVelocityLagS + box.centre_x() - box_.centre_x()) / span;
    velocity_y_ = (velocity_y_ * kVelocityLagS + box.centre_y() - box_.centre_y()) / span;
  }
  appearance_.learn(appearance, approach(age_s_, kAppearanceLagS));
  box_ = box;
  age_s_ = 0;
  missed_ = false;
}

void Detection::rescale(float scale_x, float scale_y) {
  box_ = {box_.x * scale_x, box_.y * scale_y, box_.width * scale_x, box_.height * scale_y};
}

bool Detection::fresh() const { return !missed_ && age_s_ <= kFreshS; }

Box Detection::box() const {
  const float ahead_s = std::min(age_s_, kLongestCoastS);
  return {box_.x + velocity_x_ * ahead_s, box_.y + velocity_y_ * ahead_s, box_.width, box_.height};
}

}  // namespace harec
