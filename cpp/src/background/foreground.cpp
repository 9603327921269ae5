#include "background/foreground.hpp"

#include "imaging/bytes.hpp"
#include "imaging/morphology.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr Byte kVideoBlack = 16;
// The most that shade and light are taken to change a cell, in 256ths of the background.
constexpr Byte kDeepestShade = 100;
constexpr Byte kBrightestGlow = 64;
constexpr int kSharpMargin = 4;       // an outline is a step of the tolerance and one part in this many more
constexpr int kLeastCrowd = 4;        // firm cells among 3x3; fewer are noise or a thin line along an edge
constexpr float kDriftPerS = 20;      // grey levels; slower change is light, not movement
constexpr float kMostDriftS = 0.15F;  // or a slow camera would take more and more movement for light

HAREC_KERNEL void subtract(const Byte* __restrict seen, const Byte* __restrict expected,
                           const Byte* __restrict allowed, int count, Byte* __restrict residual) {
  for (int i = 0; i < count; ++i) {
    const Byte difference =
        least(excess(seen[i], expected[i]), 127) - least(excess(expected[i], seen[i]), 127);
    residual[i] = 128 + (difference & allowed[i]);
  }
}

HAREC_KERNEL void classify(const Byte* __restrict residual, const Byte* __restrict expected,
                           const Byte* __restrict tolerance, const Byte* __restrict allowed, int count,
                           int stride, Byte* __restrict changed, Byte* __restrict firm) {
  for (int i = 0; i < count; ++i) {
    const Byte differs = flag(distance(residual[i], 128) > tolerance[i]) & allowed[i];
    const Byte too_dark =
        flag(excess(128, residual[i]) > share_of(excess(expected[i], kVideoBlack), kDeepestShade));
    const Byte too_bright = flag(excess(residual[i], 128) > share_of(expected[i], kBrightestGlow));
    const Byte edge = most(distance(residual[i - 1], residual[i + 1]),
                           distance(residual[i - stride], residual[i + stride]));
    const Byte sharp = flag(edge > capped_sum(tolerance[i], tolerance[i] / kSharpMargin));
    changed[i] = differs;
    firm[i] = differs & (too_dark | too_bright | sharp);
  }
}

HAREC_KERNEL void track_movement(const Byte* __restrict residual, const Byte* __restrict tolerance, int count,
                                 Byte ticks, Byte drift, Byte* __restrict anchor,
                                 Byte* __restrict stillness) {
  for (int i = 0; i < count; ++i) {
    const Byte drifted = least(most(residual[i], excess(anchor[i], drift)), capped_sum(anchor[i], drift));
    const Byte moved = flag(distance(residual[i], drifted) > tolerance[i]);
    anchor[i] = (residual[i] & moved) | (drifted & ~moved);
    stillness[i] = capped_sum(stillness[i], ticks) & ~moved;
  }
}

// Takes the whole part out of a running total.
Byte take_whole(float& total) {
  const Byte whole = to_byte(static_cast<int>(total));
  total -= static_cast<float>(whole);
  return whole;
}

}  // namespace

void Foreground::reset(const Grid& grid) {
  grid_ = grid;
  for (Bytes* plane : {&changed_, &firm_, &scratch_, &mask_}) plane->reset(grid);
  residual_.fill(grid, 128);
  anchor_.fill(grid, 128);
  stillness_.fill(grid, 255);
  shadows_.reset(grid);
  spare_ticks_ = spare_drift_ = 0;
}

void Foreground::update(const Bytes& image, const Background& background, const Bytes& allowed,
                        float elapsed) {
  const Bytes& expected = background.expected();
  const Byte* tolerance = background.tolerance().data();
  const int count = grid_.span();
  subtract(image.data(), expected.data(), allowed.data(), count, residual_.data());

  spare_ticks_ += elapsed * kStillnessPerS;
  spare_drift_ += std::min(elapsed, kMostDriftS) * kDriftPerS;
  track_movement(residual_.data(), tolerance, count, most(take_whole(spare_ticks_), 1),
                 take_whole(spare_drift_), anchor_.data(), stillness_.data());

  residual_.extend_edges(grid_);  // or any change of light would end sharply there
  classify(residual_.data(), expected.data(), tolerance, allowed.data(), count, grid_.stride, changed_.data(),
           firm_.data());
  if (!keep_crowded(grid_, firm_, kLeastCrowd, scratch_)) return mask_.reset(grid_);
  fill_between(grid_, changed_, scratch_, firm_);
  close_gaps(grid_, scratch_, allowed, firm_, mask_);
  shadows_.trim(image, background, mask_, changed_);
}

void Foreground::erase(const Run& run) {
  const int first = grid_.index(run.left, run.y);
  for (Bytes* plane : {&changed_, &mask_}) std::fill_n(&(*plane)[first], run.length(), 0);
  std::fill_n(&anchor_[first], run.length(), 128);
}

}  // namespace harec
