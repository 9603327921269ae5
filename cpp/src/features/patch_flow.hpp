// Optical flow between two patches: one regularised Lucas-Kanade step at half their resolution, which
// reaches twice as far as at full resolution for a quarter of the work.
#pragma once

#include <array>

#include "features/patch_pair.hpp"

namespace harec {

inline constexpr int kFlowWidth = kPatchWidth / 2;
inline constexpr int kFlowHeight = kPatchHeight / 2;

// In flow pixels, rightward and downward.
struct PatchFlow {
  alignas(32) std::array<float, kFlowWidth * kFlowHeight> u;
  alignas(32) std::array<float, kFlowWidth * kFlowHeight> v;
};

// The larger standard deviation of the two patches, plus a little so that it can divide. Every threshold
// on grey levels is a multiple of this, which makes the results independent of the camera's gain.
float contrast_of(const PatchPair& patches);

void find_flow(const PatchPair& patches, float contrast, PatchFlow& flow);

}  // namespace harec
