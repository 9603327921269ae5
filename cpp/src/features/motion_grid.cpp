#include "features/motion_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/patch_flow.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kCellSide = kPatchWidth / kGridColumns;
constexpr float kNoise = 0.04F;  // differences under this many contrasts are dropped
// A histogram whose values sum to 1 is barely above noise; a walker's sums to some tens.
constexpr float kFlowUnit = 0.02F;
constexpr float kChangeUnit = 0.5F;
constexpr float kEdgeUnit = 0.1F;
constexpr float kActivityUnit = 0.02F;

static_assert(kCellSide * kGridRows == kPatchHeight && kCellSide % 2 == 0);

// Histograms are built without scattering, so that they vectorise: every pixel gives every bin a
// share, zero for all but the two nearest, and the shares are summed down the columns of a row of cells.

HAREC_KERNEL void sum_directions(const float* __restrict us, const float* __restrict vs,
                                 float* __restrict sums) {
  constexpr float kDiagonal = 1.41421356F;
  for (int y = 0; y < kCellSide / 2; ++y) {
    for (int x = 0; x < kFlowWidth; ++x) {
      const float u = us[y * kFlowWidth + x];
      const float v = vs[y * kFlowWidth + x];
      const auto add = [&](int bin, float share) { sums[bin * kFlowWidth + x] += larger(share, 0); };
      add(0, u - std::abs(v));
      add(1, kDiagonal * smaller(u, v));
      add(2, v - std::abs(u));
      add(3, kDiagonal * smaller(-u, v));
      add(4, -u - std::abs(v));
      add(5, kDiagonal * smaller(-u, -v));
      add(6, -v - std::abs(u));
      add(7, kDiagonal * smaller(u, -v));
    }
  }
}

// `mean` has a row above and below, and a pixel before and after those.
HAREC_KERNEL void sum_orientations(const float* __restrict mean, const float* __restrict change,
                                   const float* __restrict inside, float* __restrict changed,
                                   float* __restrict edges) {
  for (int y = 0; y < kCellSide; ++y) {
    for (int x = 0; x < kPatchWidth; ++x) {
      const int i = y * kPatchWidth + x;
      const float gx = (mean[i + 1] - mean[i - 1]) * inside[x];
      const float gy = mean[i + kPatchWidth] - mean[i - kPatchWidth];
      // Doubling the angle makes opposite gradients alike and puts the six bins round a hexagon.
      const float inverse = 1 / std::sqrt(gx * gx + gy * gy + 1e-6F);
      const float cosine = (gx * gx - gy * gy) * inverse;
      constexpr float kTwoOverRootThree = 1.15470054F;
      const float sine = gx * gy * inverse * kTwoOverRootThree;
      const float past_0 = 2 * sine;
      const float past_60 = sine - cosine;
      const float past_120 = -sine - cosine;
      const auto add = [&](int bin, float from_previous, float to_next) {
        const float share = larger(smaller(from_previous, to_next), 0);
        edges[bin * kPatchWidth + x] += share;
        changed[bin * kPatchWidth + x] += share * change[i];
      };
      add(0, -past_120, -past_60);
      add(1, past_0, -past_120);
      add(2, past_60, past_0);
      add(3, past_120, past_60);
      add(4, -past_0, past_120);
      add(5, -past_60, -past_0);
    }
  }
}

HAREC_KERNEL void compare_patches(const float* __restrict before, const float* __restrict after, float scale,
                                  float* __restrict mean, float* __restrict change) {
  for (int i = 0; i < kPatchPixels; ++i) {
    mean[i] = (after[i] + before[i]) * (0.25F * scale);
    change[i] = larger(std::abs(after[i] - before[i]) * scale - kNoise, 0);
  }
}

template <int kColumnsInCell, std::size_t kCount>
void pool_row(const std::array<float, kCount>& sums, float unit, float* out) {
  for (int bin = 0; bin < static_cast<int>(kCount) / (kColumnsInCell * kGridColumns); ++bin) {
    for (int cell = 0; cell < kGridColumns; ++cell) {
      const float* first = &sums[(bin * kGridColumns + cell) * kColumnsInCell];
      out[bin * kGridCells + cell] = unit * std::accumulate(first + 1, first + kColumnsInCell, *first);
    }
  }
}

void pool_flow(const PatchFlow& flow, float unit, float* out) {
  for (int row = 0; row < kGridRows; ++row) {
    alignas(32) std::array<float, kDirections * kFlowWidth> sums{};
    const int first = row * (kCellSide / 2) * kFlowWidth;
    sum_directions(&flow.u[first], &flow.v[first], sums.data());
    pool_row<kCellSide / 2>(sums, unit, out + row * kGridColumns);
  }
}

void pool_gradients(const PatchPair& patches, float contrast, float change_unit, float* changed_out,
                    float* edges_out) {
  alignas(32) std::array<float, kPatchPixels + 2 * kPatchWidth> padded;
  alignas(32) Patch change;
  float* mean = padded.data() + kPatchWidth;
  compare_patches(patches.before().data(), patches.after().data(), 1 / contrast, mean, change.data());
  std::copy_n(mean, kPatchWidth, mean - kPatchWidth);
  std::copy_n(mean + kPatchPixels - kPatchWidth, kPatchWidth, mean + kPatchPixels);
  std::array<float, kPatchWidth> inside{};
  std::fill(inside.begin() + 1, inside.end() - 1, 1.0F);

  for (int row = 0; row < kGridRows; ++row) {
    alignas(32) std::array<float, kOrientations * kPatchWidth> changed{};
    alignas(32) std::array<float, kOrientations * kPatchWidth> edges{};
    const int first = row * kCellSide * kPatchWidth;
    sum_orientations(mean + first, &change[first], inside.data(), changed.data(), edges.data());
    pool_row<kCellSide>(changed, change_unit, changed_out + row * kGridColumns);
    pool_row<kCellSide>(edges, kEdgeUnit, edges_out + row * kGridColumns);
  }
}

// Adds the cells in twos each way. The bins lie one below the other, so they need no loop of their own.
void coarsen(const float* fine, int size, float* out) {
  for (const float* upper = fine; upper < fine + size; upper += 2 * kGridColumns) {
    const float* lower = upper + kGridColumns;
    for (int x = 0; x < kGridColumns; x += 2) *out++ = (upper[x] + upper[x + 1]) + (lower[x] + lower[x + 1]);
  }
}

void summarise(const float* coarse_flow, const float* coarse_change, float* out) {
  constexpr int kCells = kGridCells / 4;
  constexpr float kSlant = 0.70710678F;
  std::array<float, kDirections> way{};
  for (int bin = 0; bin < kDirections; ++bin) {
    way[bin] =
        kActivityUnit * std::accumulate(coarse_flow + bin * kCells, coarse_flow + (bin + 1) * kCells, 0.0F);
  }
  out[0] = std::sqrt(std::accumulate(way.begin(), way.end(), 0.0F));
  out[1] =
      std::sqrt(kActivityUnit * std::accumulate(coarse_change, coarse_change + kCoarseChange.size, 0.0F));
  out[2] = way[0] - way[4] + kSlant * (way[1] + way[7] - way[3] - way[5]);
  out[3] = way[2] - way[6] + kSlant * (way[1] + way[3] - way[5] - way[7]);
}

class MotionGrid final : public Descriptor {
 public:
  int size() const override { return kActivity.end(); }

  void describe(const Look& look, float* out) override {
    if (look.elapsed <= 0) {
      patches_.start(look.frame, look.box);
      std::fill_n(out, size(), 0.0F);
      return;
    }
    patches_.cut_after(look.frame);
    const float contrast = contrast_of(patches_);
    PatchFlow flow;
    find_flow(patches_, contrast, flow);
    pool_flow(flow, kFlowUnit / look.elapsed, out + kFlow.offset);
    pool_gradients(patches_, contrast, kChangeUnit, out + kChange.offset, out + kEdges.offset);
    coarsen(out, kEdges.end(), out + kCoarseFlow.offset);
    summarise(out + kCoarseFlow.offset, out + kCoarseChange.offset, out + kActivity.offset);
    patches_.move_to(look.frame, look.box);
  }

 private:
  PatchPair patches_;
};

}  // namespace

std::unique_ptr<Descriptor> make_motion_grid() { return std::make_unique<MotionGrid>(); }

}  // namespace harec
