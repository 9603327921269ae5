#include "background/lighting.hpp"

#include <array>
#include <cmath>

#include "imaging/bytes.hpp"
#include "tracking/body_shape.hpp"

namespace harec {
namespace {

constexpr int kSampleColumns = 20;
constexpr int kSampleRows = 15;
constexpr int kSamples = kSampleColumns * kSampleRows;
constexpr int kRatioUnit = 96;  // a ratio of one, in histogram bins

// Never the last row or column, so that a sample may include its neighbours.
template <typename Visit>
void for_each_sample(const Grid& grid, Visit visit) {
  for (int row = 0; row < kSampleRows; ++row) {
    const int first = grid.index(0, (2 * row + 1) * (grid.height - 1) / (2 * kSampleRows));
    for (int column = 0; column < kSampleColumns; ++column) {
      // Rows are staggered so that the samples do not line up with stripes.
      visit(first + (4 * column + row % 4) * (grid.width - 1) / (4 * kSampleColumns));
    }
  }
}

class Histogram {
 public:
  void add(int value) {
    ++counts_[std::min(value, kBins - 1)];
    ++total_;
  }
  int percentile(int percent) const {
    int value = 0;
    for (int below = counts_[0]; below * 100 < total_ * percent; below += counts_[value]) ++value;
    return value;
  }

 private:
  static constexpr int kBins = 512;
  std::array<std::uint16_t, kBins> counts_{};
  int total_ = 0;
};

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
  constexpr float kPrior = 25;
  const float tolerance = 2 + 3 * median_error(samples, light);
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
  if (samples.count < kSamples / 10) return light;

  Histogram ratios;
  for (int i = 0; i < samples.count; ++i) {
    const float gain = kRatioUnit * (samples.seen[i] + 1) / (std::max(samples.level[i], 0.0F) + 1);
    ratios.add(static_cast<int>(gain + 0.5F));  // NOLINT(bugprone-incorrect-roundings): never negative
  }
  light.gain = std::max(static_cast<float>(ratios.percentile(50)) / kRatioUnit, 0.1F);
  refine(samples, light);
  light.noise =
      std::min(median_error(samples, light), 1.5F * median_grain(samples, light, luma, background) + 0.5F);
  return light;
}

// Video black is 16, and a covered sensor adds noise to it.
bool Contrast::black() const { return highlight <= 28 && spread <= 8; }

bool Contrast::blank_beside(const Contrast& usual) const {
  return spread <= 8 && usual.broad_spread >= 3 * (spread + 2);
}

bool has_bright_spot(const Grid& grid, const Bytes& luma) {
  const int margin = grid.height / 6;
  const auto bright = [](std::uint8_t level) { return level > 48; };
  return std::count_if(luma.data() + grid.index(0, margin), luma.data() + grid.index(0, grid.height - margin),
                       bright) >= smallest_person(grid);
}

Contrast measure_contrast(const Grid& grid, const Bytes& luma) {
  Histogram levels;
  for_each_sample(grid, [&](int index) {
    levels.add((luma[index] + luma[index + 1] + luma[index + grid.stride] + luma[index + grid.stride + 1]) /
               4);
  });
  return {levels.percentile(99), levels.percentile(92) - levels.percentile(8),
          levels.percentile(75) - levels.percentile(25)};
}

}  // namespace harec
