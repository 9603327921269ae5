#include "imaging/landmark.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kPixels = Landmark::kSide * Landmark::kSide;
constexpr int kHalfSide = Landmark::kSide / 2;
constexpr int kPlaces = Landmark::kPlacesASide * Landmark::kWindowSide;
constexpr int kLevelUnit = 4;
constexpr float kLeastDeviation = 4;  // grey levels; a plainer patch is mostly sensor noise
constexpr float kDamping = 0.02F;     // of all the gradient; it holds the solution still along an edge
constexpr int kWeightUnit = 64;

HAREC_KERNEL float dot(const std::int16_t* __restrict first, const std::int16_t* __restrict second) {
  int sum = 0;
  for (int i = 0; i < kPixels; ++i) sum += first[i] * second[i];
  return static_cast<float>(sum);
}

HAREC_KERNEL void centre(std::int16_t* values) {
  const int mean = std::accumulate(values, values + kPixels, kPixels / 2) / kPixels;
  for (int i = 0; i < kPixels; ++i) values[i] = static_cast<std::int16_t>(values[i] - mean);
}

// Correlates `pattern`, whose sum is 0 and whose length is 1, with every place in `window`.
HAREC_KERNEL void add_votes(const float* __restrict window, const float* __restrict pattern,
                            float* __restrict votes) {
  std::array<float, kPlaces> products{};
  std::array<float, kPlaces> sums{};
  std::array<float, kPlaces> squares{};
  for (int y = 0; y < kHalfSide; ++y) {
    for (int i = 0; i < kPlaces; ++i) {
      for (int x = 0; x < kHalfSide; ++x) {
        const float level = window[i + y * Landmark::kWindowSide + x];
        products[i] += level * pattern[y * kHalfSide + x];
        sums[i] += level;
        squares[i] += level * level;
      }
    }
  }
  for (int i = 0; i < kPlaces; ++i) {
    const float energy = larger(squares[i] - sums[i] * sums[i] / (kHalfSide * kHalfSide), 1);
    const float squared = larger(products[i], 0) * products[i] / energy;
    votes[i] += squared * squared;  // so that a few good matches outvote many chance ones
  }
}

}  // namespace

void Equations::add(const Equations& other, float weight) {
  xx += weight * other.xx;
  xy += weight * other.xy;
  yy += weight * other.yy;
  xt += weight * other.xt;
  yt += weight * other.yt;
}

Shift Equations::solve() const {
  const float a = xx + kDamping * (xx + yy);
  const float d = yy + kDamping * (xx + yy);
  const float determinant = a * d - xy * xy;
  if (determinant <= 0) return {};
  return {(xy * yt - d * xt) / determinant, (xy * xt - a * yt) / determinant};
}

Landmark::Patch Landmark::cut(const ImageView& frame, const Shift& shift) const {
  const Shift whole{std::floor(shift.x), std::floor(shift.y)};
  const auto right = static_cast<int>((shift.x - whole.x) * kWeightUnit);
  const auto below = static_cast<int>((shift.y - whole.y) * kWeightUnit);
  const ImageView source =
      frame.crop(left_ + static_cast<int>(whole.x), top_ + static_cast<int>(whole.y), kSide + 1, kSide + 1);
  Patch patch;
  if (right == 0 && below == 0) {  // all that a steady camera needs
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x)
        patch[y * kSide + x] = static_cast<std::int16_t>(*source.at(x, y) * kLevelUnit);
    }
  } else {
    std::array<std::int16_t, kPixels + kSide> rows;
    for (int y = 0; y <= kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        rows[y * kSide + x] = static_cast<std::int16_t>(*source.at(x, y) * (kWeightUnit - right) +
                                                        *source.at(x + 1, y) * right);
      }
    }
    for (int i = 0; i < kPixels; ++i) {
      const unsigned blend = rows[i] * (kWeightUnit - below) + rows[i + kSide] * below;
      patch[i] = static_cast<std::int16_t>(blend / (kWeightUnit * kWeightUnit / kLevelUnit));
    }
  }
  centre(patch.data());
  return patch;
}

void Landmark::take(const ImageView& frame, int left, int top, const Shift& shift) {
  left_ = left;
  top_ = top;
  levels_ = cut(frame, shift);
  energy_ = dot(levels_.data(), levels_.data());
  usable_ = energy_ >= kPixels * (kLeastDeviation * kLevelUnit) * (kLeastDeviation * kLevelUnit);
  if (!usable_) return;
  const auto slope = [&](const Shift& way) {
    Patch ahead = cut(frame, shift + way);
    const Patch behind = cut(frame, shift - way);
    for (int i = 0; i < kPixels; ++i) ahead[i] = static_cast<std::int16_t>((ahead[i] - behind[i]) / 2);
    return ahead;
  };
  across_ = slope({1, 0});
  down_ = slope({0, 1});
  own_ = {dot(across_.data(), across_.data()), dot(across_.data(), down_.data()),
          dot(down_.data(), down_.data()), dot(across_.data(), levels_.data()),
          dot(down_.data(), levels_.data())};
}

Landmark::Match Landmark::compare(const ImageView& frame, const Shift& shift) const {
  const Patch seen = cut(frame, shift);
  const float gain = std::sqrt(larger(dot(seen.data(), seen.data()), 1) / energy_);
  return {dot(seen.data(), levels_.data()) / (gain * energy_),
          {own_.xx, own_.xy, own_.yy, dot(seen.data(), across_.data()) / gain - own_.xt,
           dot(seen.data(), down_.data()) / gain - own_.yt}};
}

void Landmark::vote(const ImageView& frame, Votes& votes) const {
  std::array<float, kHalfSide * kHalfSide> pattern;
  for (int i = 0; i < kHalfSide * kHalfSide; ++i) {
    const std::int16_t* four = &levels_[2 * (i / kHalfSide * kSide + i % kHalfSide)];
    pattern[i] = static_cast<float>(four[0] + four[1] + four[kSide] + four[kSide + 1]);
  }
  const float mean = std::accumulate(pattern.begin(), pattern.end(), 0.0F) / pattern.size();
  for (float& level : pattern) level -= mean;
  const float length = std::sqrt(std::inner_product(pattern.begin(), pattern.end(), pattern.begin(), 1.0F));
  for (float& level : pattern) level /= length;

  // The places past the end of each row are worked out too, and never read.
  std::array<float, kWindowSide * kWindowSide + kHalfSide> window{};
  const ImageView source = frame.crop(left_ - kReach, top_ - kReach, 2 * kWindowSide, 2 * kWindowSide);
  for (int y = 0; y < kWindowSide; ++y) {
    for (int x = 0; x < kWindowSide; ++x) {
      window[y * kWindowSide + x] =
          static_cast<float>(*source.at(2 * x, 2 * y) + *source.at(2 * x + 1, 2 * y) +
                             *source.at(2 * x, 2 * y + 1) + *source.at(2 * x + 1, 2 * y + 1));
    }
  }
  add_votes(window.data(), pattern.data(), votes.data());
}

Shift Landmark::winner(const Votes& votes) {
  int best = kReach / 2 * (kWindowSide + 1);  // no shift
  for (int place = 0; place < kPlaces; ++place) {
    if (place % kWindowSide < kPlacesASide && votes[place] > votes[best]) best = place;
  }
  const int row = best / kWindowSide;
  return {static_cast<float>(2 * (best % kWindowSide) - kReach), static_cast<float>(2 * row - kReach)};
}

}  // namespace harec
