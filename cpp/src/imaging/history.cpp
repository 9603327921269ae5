#include "imaging/history.hpp"

#include <algorithm>
#include <cmath>

namespace harec {
namespace {

constexpr float kLeastSpacingS = 0.045F;  // so that kCapacity pictures span half a second at any frame rate
constexpr double kLongestGapS = 1.5;      // pictures from before a longer gap show no common motion

}  // namespace

void History::wait(double elapsed) {
  if (elapsed > kLongestGapS) held_ = 0;
  for (float& age_s : ages_s_) age_s += static_cast<float>(std::min(elapsed, kLongestGapS));
}

bool History::due() const { return held_ == 0 || ages_s_[newest_] >= kLeastSpacingS; }

void History::add(const ImageView& luma) {
  if (luma.width != width_ || luma.height != height_) held_ = 0;
  width_ = luma.width;
  height_ = luma.height;
  if (!due()) return;
  const auto size = static_cast<std::size_t>(width_) * height_;
  pictures_.resize(size * kCapacity);
  newest_ = held_ == 0 ? 0 : (newest_ + 1) % kCapacity;
  held_ = std::min(held_ + 1, kCapacity);
  ages_s_[newest_] = 0;
  for (int y = 0; y < height_; ++y)
    std::copy_n(luma.at(0, y), width_, &pictures_[newest_ * size + y * width_]);
}

History::Moment History::about(float age_s) const {
  const auto error = [age_s](float age) { return age > 0 ? std::abs(age - age_s) : INFINITY; };
  const auto best = std::min_element(ages_s_.begin(), ages_s_.begin() + held_,
                                     [&](float a, float b) { return error(a) < error(b); });
  const std::uint8_t* pixels = pictures_.data() + (best - ages_s_.begin()) * width_ * height_;
  return {ImageView::packed(pixels, width_, height_), *best};
}

}  // namespace harec
