#include "features/papers/sector_flow.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "features/papers/unit_length.hpp"
#include "imaging/patch.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kSide = 120;
constexpr int kPixels = kSide * kSide;
constexpr int kQuarterSide = kSide / 2;
constexpr int kSectorsPerQuarter = 18;
constexpr int kSectors = 4 * kSectorsPerQuarter;
constexpr int kIterations = 16;
// Horn and Schunck's alpha squared, for patches scaled to unit variance.
constexpr float kSmoothness = 0.1F;
constexpr float kLeastVariance = 1;
constexpr float kNegligibleFlow = 1e-2F;

using Patch = std::array<float, kPixels>;
// Flow has a border of zeros, so that every pixel has four neighbours.
constexpr int kFlowStride = kSide + 2;
using Flow = std::array<float, kFlowStride * kFlowStride>;
constexpr int flow_index(int x, int y) { return (y + 1) * kFlowStride + x + 1; }

std::array<std::uint8_t, kPixels> sector_of_each_pixel() {
  const double turn = 2 * std::acos(-1.0);
  const double centre = (kQuarterSide - 1) / 2.0;
  std::array<std::uint8_t, kPixels> sectors{};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const double angle = std::atan2(centre - y % kQuarterSide, x % kQuarterSide - centre);
      const int sector = static_cast<int>((angle < 0 ? angle + turn : angle) / turn * kSectorsPerQuarter);
      const int quarter = y / kQuarterSide * 2 + x / kQuarterSide;
      sectors[y * kSide + x] = static_cast<std::uint8_t>(quarter * kSectorsPerQuarter + sector);
    }
  }
  return sectors;
}

// To zero mean and unit variance, which removes the camera's gain and offset.
HAREC_KERNEL void standardise(float* __restrict patch) {
  // Sums by column vectorise without reordering any addition, so every CPU gives the same result.
  std::array<float, kSide> sums{};
  std::array<float, kSide> squares{};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const float level = patch[y * kSide + x] - patch[0];
      sums[x] += level;
      squares[x] += level * level;
    }
  }
  float mean = 0;
  float mean_square = 0;
  for (int x = 0; x < kSide; ++x) {
    mean += sums[x] / kPixels;
    mean_square += squares[x] / kPixels;
  }
  const float scale = 1 / std::sqrt(std::max(mean_square - mean * mean, kLeastVariance));
  mean += patch[0];
  for (int i = 0; i < kPixels; ++i) patch[i] = (patch[i] - mean) * scale;
}

// The brightness constraint dx u + dy v + dt = 0, divided by sqrt(alpha^2 + dx^2 + dy^2) so that an
// iteration needs no division. The patch's outermost pixels keep their zeros: no constraint.
HAREC_KERNEL void differentiate(const float* __restrict before, const float* __restrict after,
                                float* __restrict dx, float* __restrict dy, float* __restrict dt) {
  for (int y = 1; y < kSide - 1; ++y) {
    for (int i = y * kSide + 1; i < (y + 1) * kSide - 1; ++i) {
      const float across = (before[i + 1] - before[i - 1] + after[i + 1] - after[i - 1]) / 4;
      const float down = (before[i + kSide] - before[i - kSide] + after[i + kSide] - after[i - kSide]) / 4;
      const float scale = 1 / std::sqrt(kSmoothness + across * across + down * down);
      dx[i] = across * scale;
      dy[i] = down * scale;
      dt[i] = (after[i] - before[i]) * scale;
    }
  }
}

HAREC_KERNEL void iterate(const float* __restrict dx, const float* __restrict dy, const float* __restrict dt,
                          const float* __restrict u, const float* __restrict v, float* __restrict next_u,
                          float* __restrict next_v) {
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const int i = y * kSide + x;
      const int at = flow_index(x, y);
      const float mean_u = (u[at - 1] + u[at + 1] + u[at - kFlowStride] + u[at + kFlowStride]) / 4;
      const float mean_v = (v[at - 1] + v[at + 1] + v[at - kFlowStride] + v[at + kFlowStride]) / 4;
      const float error = dx[i] * mean_u + dy[i] * mean_v + dt[i];
      next_u[at] = mean_u - dx[i] * error;
      next_v[at] = mean_v - dy[i] * error;
    }
  }
}

class SectorFlow final : public Descriptor {
 public:
  int size() const override { return 2 * kSectors; }

  void describe(const Look& look, float* out) override {
    std::fill_n(out, size(), 0.0F);
    if (previous_box_ && look.elapsed > 0) {
      // The same box from both frames, so that a tracker's jitter is not taken for movement.
      cut_standardised(look.frame, *previous_box_, after_);
      solve();
      sum_sectors(out);
      scale_to_unit_length(out, size(), kNegligibleFlow);
    }
    cut_standardised(look.frame, look.box, before_);
    previous_box_ = look.box;
  }

 private:
  static void cut_standardised(const ImageView& frame, const Box& box, Patch& patch) {
    cut_patch(frame, box, kSide, kSide, patch.data());
    standardise(patch.data());
  }

  // Leaves the flow in u_[0] and v_[0].
  void solve() {
    static_assert(kIterations % 2 == 0);
    differentiate(before_.data(), after_.data(), dx_.data(), dy_.data(), dt_.data());
    u_[0].fill(0);
    v_[0].fill(0);
    for (int i = 0; i < kIterations; ++i) {
      const int from = i % 2;
      iterate(dx_.data(), dy_.data(), dt_.data(), u_[from].data(), v_[from].data(), u_[1 - from].data(),
              v_[1 - from].data());
    }
  }

  void sum_sectors(float* out) const {
    static const std::array<std::uint8_t, kPixels> sectors = sector_of_each_pixel();
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const int sector = sectors[y * kSide + x];
        out[sector] += u_[0][flow_index(x, y)];
        out[kSectors + sector] += v_[0][flow_index(x, y)];
      }
    }
  }

  std::optional<Box> previous_box_;
  Patch before_{};
  Patch after_{};
  Patch dx_{};
  Patch dy_{};
  Patch dt_{};
  std::array<Flow, 2> u_{};
  std::array<Flow, 2> v_{};
};

}  // namespace

std::unique_ptr<Descriptor> make_sector_flow() { return std::make_unique<SectorFlow>(); }

}  // namespace harec
