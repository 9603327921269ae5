#include "background/lighting.hpp"

#include <array>
#include <cmath>

#include "background/sampling.hpp"
#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr int kRatioUnit = 96;                // a ratio of one, in histogram bins
constexpr int kLeastSamples = kSamples / 10;  // with fewer in view, the light is taken to be as it was learnt
constexpr float kLeastGain = 0.1F;
// A sample fits within this many grey levels and this many median errors.
constexpr float kFitLevels = 2;
constexpr float kFitErrors = 3;
// Noise is at most this many grains and grey levels. Any further error is uneven light.
constexpr float kNoiseGrains = 1.5F;
constexpr float kNoiseLevels = 0.5F;

struct Samples {
  std::array<float, kSamples> level;
  std::array<float, kSamples> seen;
  std::array<int, kSamples> index;
  int count = 0;

  float error(int sample, const Lighting& light) const {
    return std::abs(seen[sample] - light.gain * level[sample] - light.offset);
  }
};

float median_error(const Samples& samples, const Lighting& light) {
  Histogram quarters;
  for (int i = 0; i < samples.count; ++i) quarters.add(static_cast<int>(samples.error(i, light) * 4));
  return static_cast<float>(quarters.percentile(50)) / 4;
}

// The error's change from a cell to the next, which uneven light hardly affects.
float median_grain(const Samples& samples, const Lighting& light, const Bytes& luma,
                   const Levels& background) {
  Histogram quarters;
  for (int i = 0; i < samples.count; ++i) {
    const int cell = samples.index[i];
    const float expected =
        light.gain * static_cast<float>(background[cell + 1] - background[cell]) / (1 << kLevelShift);
    quarters.add(static_cast<int>(std::abs(static_cast<float>(luma[cell + 1] - luma[cell]) - expected) * 4));
  }
  return static_cast<float>(quarters.percentile(50)) / 4;
}

// Least squares over the samples that roughly fit already. The prior keeps the gain where it is when the
// background is too plain to tell a gain from an offset.
void refine(const Samples& samples, Lighting& light) {
  constexpr float kPrior = 25;  // a variance, in grey levels squared
  const float tolerance = kFitLevels + kFitErrors * median_error(samples, light);
  float count = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (int i = 0; i < samples.count; ++i) {
    const float weight = samples.error(i, light) <= tolerance ? 1 : 0;
    const float x = weight * (samples.level[i] - light.brightness);
    const float y = weight * (samples.seen[i] - light.gain * samples.level[i]);
    count += weight;
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_xy += x * y;
  }
  if (count == 0) return;
  const float slope = (sum_xy - sum_x * sum_y / count) / (sum_xx - sum_x * sum_x / count + kPrior * count);
  const float change = std::clamp(slope, -light.gain / 2, light.gain / 2);
  light.gain += change;
  light.offset = (sum_y - change * sum_x) / count - change * light.brightness;
}

}  // namespace

Lighting measure_lighting(const Grid& grid, const Bytes& luma, const Levels& background,
                          const Bytes& foreground) {
  Samples samples;
  int total = 0;
  for_each_sample(grid, [&](int index) {
    total += luma[index];
    samples.level[samples.count] = static_cast<float>(background[index]) / (1 << kLevelShift);
    samples.seen[samples.count] = luma[index];
    samples.index[samples.count] = index;
    samples.count += foreground[index] == 0 && luma[index] < kClipped ? 1 : 0;  // clipped cells hide the gain
  });
  Lighting light;
  light.brightness = static_cast<float>(total) / kSamples;
  if (samples.count < kLeastSamples) return light;

  Histogram ratios;
  for (int i = 0; i < samples.count; ++i) {
    const float gain = kRatioUnit * (samples.seen[i] + 1) / (std::max(samples.level[i], 0.0F) + 1);
    ratios.add(static_cast<int>(gain + 0.5F));  // NOLINT(bugprone-incorrect-roundings): never negative
  }
  light.gain = std::max(static_cast<float>(ratios.percentile(50)) / kRatioUnit, kLeastGain);
  refine(samples, light);
  light.noise = std::min(median_error(samples, light),
                         kNoiseGrains * median_grain(samples, light, luma, background) + kNoiseLevels);
  return light;
}

}  // namespace harec
