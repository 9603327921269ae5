#include "features/patch_flow.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kPixels = kFlowWidth * kFlowHeight;
constexpr int kPad = 32;  // at least a row and a pixel, so that kernels are flat loops without edge cases
constexpr float kLeastContrast = 2;     // grey levels, so that the noise on a blank wall is not magnified
constexpr float kNoise = 0.02F;         // differences under this many contrasts are dropped
constexpr float kFlatGradient = 0.15F;  // where gradients are weaker, flow shrinks towards zero

static_assert(kPad > kFlowWidth);

struct Padded {
  alignas(32) std::array<float, kPixels + 2 * kPad> values;

  Padded() {  // NOLINT: the middle is written before it is read
    std::fill_n(values.begin(), kPad, 0.0F);
    std::fill_n(values.end() - kPad, kPad, 0.0F);
  }
  float* data() { return values.data() + kPad; }
};

// 1, but 0 on the border, where a gradient would reach outside the patch.
constexpr std::array<float, kPixels> kInside = [] {
  std::array<float, kPixels> inside{};
  for (int y = 1; y < kFlowHeight - 1; ++y) {
    for (int x = 1; x < kFlowWidth - 1; ++x) inside[y * kFlowWidth + x] = 1;
  }
  return inside;
}();

HAREC_KERNEL void halve(const float* __restrict before, const float* __restrict after, float noise,
                        float* __restrict mean, float* __restrict difference) {
  for (int y = 0; y < kFlowHeight; ++y) {
    for (int x = 0; x < kFlowWidth; ++x) {
      const int i = 2 * y * kPatchWidth + 2 * x;
      const float old = (before[i] + before[i + kPatchWidth]) + (before[i + 1] + before[i + kPatchWidth + 1]);
      const float now = (after[i] + after[i + kPatchWidth]) + (after[i + 1] + after[i + kPatchWidth + 1]);
      const float change = (now - old) * 0.25F;
      mean[y * kFlowWidth + x] = (now + old) * 0.125F;
      difference[y * kFlowWidth + x] = change - larger(smaller(change, noise), -noise);
    }
  }
}

HAREC_KERNEL void multiply_gradients(const float* __restrict mean, const float* __restrict difference,
                                     float* __restrict xx, float* __restrict xy, float* __restrict yy,
                                     float* __restrict xt, float* __restrict yt) {
  for (int i = 0; i < kPixels; ++i) {
    const float gx = (mean[i + 1] - mean[i - 1]) * 0.5F * kInside[i];
    const float gy = (mean[i + kFlowWidth] - mean[i - kFlowWidth]) * 0.5F * kInside[i];
    xx[i] = gx * gx;
    xy[i] = gx * gy;
    yy[i] = gy * gy;
    xt[i] = gx * difference[i];
    yt[i] = gy * difference[i];
  }
}

// Sums each 3x3 neighbourhood, in place.
HAREC_KERNEL void sum_around(float* __restrict values, float* __restrict scratch) {
  for (int i = 0; i < kPixels; ++i) scratch[i] = values[i - kFlowWidth] + values[i] + values[i + kFlowWidth];
  for (int i = 0; i < kPixels; ++i) values[i] = scratch[i - 1] + scratch[i] + scratch[i + 1];
}

HAREC_KERNEL void solve_flow(const float* __restrict xx, const float* __restrict xy,
                             const float* __restrict yy, const float* __restrict xt,
                             const float* __restrict yt, float damping, float* __restrict u,
                             float* __restrict v) {
  for (int i = 0; i < kPixels; ++i) {
    const float a = xx[i] + damping;
    const float d = yy[i] + damping;
    // The bound holds in exact arithmetic; it keeps rounding from ever dividing by zero.
    const float scale = 1 / larger(a * d - xy[i] * xy[i], damping * damping);
    u[i] = (xy[i] * yt[i] - d * xt[i]) * scale;
    v[i] = (xy[i] * xt[i] - a * yt[i]) * scale;
  }
}

HAREC_KERNEL void sum_columns(const float* __restrict patch, float* __restrict sums,
                              float* __restrict squares) {
  for (int y = 0; y < kPatchHeight; y += 2) {
    for (int x = 0; x < kPatchWidth; ++x) {
      const float level = patch[y * kPatchWidth + x];
      sums[x] += level;
      squares[x] += level * level;
    }
  }
}

double variance_of(const Patch& patch) {
  std::array<float, kPatchWidth> sums{};
  std::array<float, kPatchWidth> squares{};
  sum_columns(patch.data(), sums.data(), squares.data());
  double mean = 0;
  double mean_square = 0;
  for (int x = 0; x < kPatchWidth; ++x) {
    mean += sums[x] * (2.0 / kPatchPixels);
    mean_square += squares[x] * (2.0 / kPatchPixels);
  }
  return mean_square - mean * mean;
}

}  // namespace

float contrast_of(const PatchPair& patches) {
  const double variance = std::max({variance_of(patches.before()), variance_of(patches.after()), 0.0});
  return static_cast<float>(std::sqrt(variance + kLeastContrast * kLeastContrast));
}

void find_flow(const PatchPair& patches, float contrast, PatchFlow& flow) {
  Padded mean, difference, xx, xy, yy, xt, yt;
  halve(patches.before().data(), patches.after().data(), kNoise * contrast, mean.data(), difference.data());
  multiply_gradients(mean.data(), difference.data(), xx.data(), xy.data(), yy.data(), xt.data(), yt.data());
  for (Padded* product : {&xx, &xy, &yy, &xt, &yt}) sum_around(product->data(), mean.data());
  const float flat = kFlatGradient * contrast;
  solve_flow(xx.data(), xy.data(), yy.data(), xt.data(), yt.data(), 9 * flat * flat, flow.u.data(),
             flow.v.data());
}

}  // namespace harec
