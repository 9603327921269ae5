#include "background/gaussian_background.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr double kStartingSeconds = 0.1;
constexpr float kDeviations = 2.5F;
// Compressed video repeats pixels exactly, which would otherwise shrink the variance to nothing.
constexpr float kLeastVariance = 36;
// Keeps a frozen picture from decaying into denormal numbers, which are slow.
constexpr float kFloor = 1e-3F;
// Time constants. Foreground is learnt slowly, so that a person who pauses stays and a moved chair fades.
constexpr double kBackgroundSeconds = 1;
constexpr double kForegroundSeconds = 20;

float rate_for(double elapsed, double time_constant) {
  return static_cast<float>(-std::expm1(-elapsed / time_constant));
}

HAREC_KERNEL void classify_and_learn(const std::uint8_t* __restrict luma, std::size_t count,
                                     float background_rate, float foreground_rate, std::uint8_t marker,
                                     float* __restrict mean, float* __restrict variance,
                                     std::uint8_t* __restrict foreground) {
  for (std::size_t i = 0; i < count; ++i) {
    const float difference = static_cast<float>(luma[i]) - mean[i];
    const float squared = difference * difference;
    const bool differs = squared > kDeviations * kDeviations * std::max(variance[i], kLeastVariance);
    const float rate = differs ? foreground_rate : background_rate;
    mean[i] = std::max(mean[i] + rate * difference, kFloor);
    variance[i] = std::max((1 - rate) * (variance[i] + rate * squared), kFloor);
    foreground[i] = differs ? marker : 0;
  }
}

}  // namespace

void GaussianBackground::reset() {
  starting_frames_ = 0;
  age_ = 0;
  std::fill(foreground_.begin(), foreground_.end(), 0);
}

void GaussianBackground::update(const ImageView& luma, double elapsed) {
  if (luma.width != width_ || luma.height != height_) {
    width_ = luma.width;
    height_ = luma.height;
    const std::size_t count = static_cast<std::size_t>(width_) * height_;
    mean_.resize(count);
    variance_.resize(count);
    foreground_.resize(count);
    reset();
  }
  if (starting_frames_ > 0) age_ += elapsed;
  const bool starting = age_ < kStartingSeconds;
  float background_rate = rate_for(elapsed, kBackgroundSeconds);
  float foreground_rate = rate_for(elapsed, kForegroundSeconds);
  // At a rate of 1/n, the update gives the plain mean and variance of the first n frames.
  if (starting) background_rate = foreground_rate = 1.0F / static_cast<float>(++starting_frames_);
  for (int y = 0; y < height_; ++y) {
    const std::size_t first = static_cast<std::size_t>(y) * width_;
    classify_and_learn(luma.at(0, y), width_, background_rate, foreground_rate, starting ? 0 : 255,
                       &mean_[first], &variance_[first], &foreground_[first]);
  }
}

}  // namespace harec
