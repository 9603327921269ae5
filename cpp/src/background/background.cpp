#include "background/background.hpp"

#include <cmath>

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

using Level = std::int16_t;

constexpr int kUnit = 1 << kLevelShift;
constexpr int kMaxLevel = 400 * kUnit;  // a dimmed picture can show what was too bright to see before
constexpr int kMinLevel = -64 * kUnit;  // and a brightened one what was too dark
constexpr int kGainUnit = 4096;
// The most that the kernel's 16 bits hold.
constexpr float kMostGain = 7.9F;
constexpr float kMostOffset = 2000;
// Far from the light they were learnt in, as from night to day, the levels would lose range and precision.
constexpr float kDimmestGain = 0.4F;
constexpr float kBrightestGain = 2;
constexpr float kFarthestOffset = 60;
// The time constants of learning. Light and shade are learnt quickly, before they add up to foreground.
constexpr float kLevelLagS = 4.0F;
constexpr float kShadeLagS = 0.6F;
constexpr float kRestlessLagS = 3.0F;
// The tolerance's shares of a cell's level and of its edge, in 256ths, and its multiples of two mean errors.
constexpr int kLevelShare = 11;
constexpr int kEdgeShare = 24;
constexpr int kRestlessMargin = 3;
constexpr float kNoiseMargin = 4.5F;
// The tolerance starts from this many grey levels, and gains one for so many of the picture's brightness.
constexpr float kBaseTolerance = 3;
constexpr float kBrightnessPerLevel = 40;
constexpr Byte kMostRestless = 40;  // grey levels; a larger error is someone passing, not a leaf
// Noise that rises by this factor and this many grey levels must be met on the same frame, or it becomes
// foreground everywhere.
constexpr float kNoiseJumpFactor = 1.5F;
constexpr float kNoiseJumpLevels = 0.5F;

Level high_product(Level a, Level b) { return static_cast<Level>((a * b) >> 16); }
Level rate_for(float elapsed, float lag_s) { return static_cast<Level>(32767 * approach(elapsed, lag_s)); }

// `gain` is in 4096ths and `offset` in quarters of a grey level.
HAREC_KERNEL void relight_levels(const Level* __restrict levels, int count, Level gain, Level offset,
                                 Byte* __restrict out) {
  for (int i = 0; i < count; ++i) {
    const auto quarters = static_cast<Level>(high_product(levels[i], gain) + offset);
    out[i] = static_cast<Byte>(std::min<Level>(std::max<Level>(quarters, 0), 1023) >> 2);
  }
}

HAREC_KERNEL void learn_levels(const Byte* __restrict seen, const Byte* __restrict expected,
                               const Byte* __restrict changed, const Byte* __restrict foreground,
                               const Byte* __restrict held, int count, Level slow, Level fast,
                               Level* __restrict levels) {
  for (int i = 0; i < count; ++i) {
    const Level usual = (changed[i] & ~foreground[i]) != 0 ? fast : slow;
    const auto rate =
        static_cast<Level>(usual & -static_cast<Level>((held[i] == 0) & (changed[i] != kCastShadow)));
    const auto error = static_cast<Level>((seen[i] - expected[i]) * 2 * kUnit);
    const auto level =
        static_cast<Level>(levels[i] + high_product(error, rate) + ((error < 0) & (rate != 0)));
    levels[i] = std::min<Level>(std::max<Level>(level, kMinLevel), kMaxLevel);
  }
}

HAREC_KERNEL void learn_restlessness(const Byte* __restrict seen, const Byte* __restrict expected,
                                     const Byte* __restrict changed, const Byte* __restrict held, int count,
                                     Level rate, Level* __restrict restlessness) {
  for (int i = 0; i < count; ++i) {
    const Byte error = least(distance(seen[i], expected[i]), kMostRestless);
    const Level change = high_product(static_cast<Level>(2 * (error * kUnit - restlessness[i])), rate);
    restlessness[i] = static_cast<Level>(
        restlessness[i] + ((held[i] | flag(changed[i] == kCastShadow)) != 0 ? Level{0} : change));
  }
}

// Edges get extra room, since compression and the least tremor of the camera show there first.
HAREC_KERNEL void find_tolerance(const Byte* __restrict expected, const Level* __restrict restlessness,
                                 int count, int stride, Byte base, Byte noise, Byte* __restrict out,
                                 Byte* __restrict unrest) {
  for (int i = 0; i < count; ++i) {
    const Byte edge = most(distance(expected[i - 1], expected[i + 1]),
                           distance(expected[i - stride], expected[i + stride]));
    const auto usual = static_cast<Byte>(
        base + (static_cast<std::uint16_t>(expected[i] * kLevelShare + edge * kEdgeShare) >> 8));
    const auto restless =
        static_cast<Byte>(static_cast<Level>(restlessness[i] * kRestlessMargin) >> kLevelShift);
    out[i] = most(most(usual, noise), restless);
    unrest[i] = excess(restless, noise);
  }
}

}  // namespace

void Background::take_as_levels(const Bytes& image) {
  std::transform(image.data(), image.data() + grid_.span(), levels_.data(),
                 [](Byte level) { return static_cast<Level>(level * kUnit); });
  light_.gain = 1;
  light_.offset = 0;
}

void Background::reset(const Grid& grid, const Bytes& image) {
  grid_ = grid;
  expected_ = image;
  levels_.reset(grid);
  take_as_levels(image);
  restlessness_.reset(grid);
  tolerance_.reset(grid);
  unrest_.reset(grid);
  noise_known_ = false;
}

void Background::relight(const Bytes& image, const Bytes& foreground) {
  light_ = measure_lighting(grid_, image, levels_, foreground);
  constexpr float kRounding = 2.5F;  // half a grey level, and half of the quarter that the cast drops
  relight_levels(levels_.data(), grid_.span(),
                 static_cast<Level>(std::min(light_.gain, kMostGain) * kGainUnit),
                 static_cast<Level>(std::clamp(light_.offset, -kMostOffset, kMostOffset) * 4 + kRounding),
                 expected_.data());
  if (!noise_known_ || light_.noise > kNoiseJumpFactor * noise_ + kNoiseJumpLevels) renew_tolerance();
}

void Background::learn(const Bytes& image, const Bytes& changed, const Bytes& foreground, const Bytes& held,
                       float elapsed) {
  if (light_.gain < kDimmestGain || light_.gain > kBrightestGain || std::abs(light_.offset) > kFarthestOffset)
    take_as_levels(expected_);
  learn_levels(image.data(), expected_.data(), changed.data(), foreground.data(), held.data(), grid_.span(),
               rate_for(elapsed, kLevelLagS), rate_for(elapsed, kShadeLagS), levels_.data());
  learn_restlessness(image.data(), expected_.data(), changed.data(), held.data(), grid_.span(),
                     rate_for(elapsed, kRestlessLagS), restlessness_.data());
  renew_tolerance();
}

void Background::renew_tolerance() {
  noise_ = light_.noise;
  noise_known_ = true;
  find_tolerance(expected_.data(), restlessness_.data(), grid_.span(), grid_.stride,
                 to_byte(static_cast<int>(kBaseTolerance + light_.brightness / kBrightnessPerLevel)),
                 to_byte(static_cast<int>(kNoiseMargin * noise_)), tolerance_.data(), unrest_.data());
}

void Background::assume(int index, int value) {
  const float level = (static_cast<float>(value) - light_.offset) / light_.gain * kUnit;
  levels_[index] = static_cast<Level>(std::clamp<float>(level, kMinLevel, kMaxLevel));
  expected_[index] = to_byte(value);
}

void Background::absorb(const Bytes& image, const Run& run) {
  for (int index = grid_.index(run.left, run.y); index < grid_.index(run.right, run.y); ++index)
    assume(index, image[index]);
}

}  // namespace harec
