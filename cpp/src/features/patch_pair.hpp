// The same region of two successive looks at a person. Cutting pixels from the frame is the costly part
// of describing someone, so the region follows the box in whole patch pixels and changes scale only
// when it must: most of a look's patch then serves again as the next look's "before". The steps also
// keep a box's jitter out of the features.
#pragma once

#include <array>

#include "harec/image.hpp"

namespace harec {

inline constexpr int kPatchWidth = 48;
inline constexpr int kPatchHeight = 64;
inline constexpr int kPatchPixels = kPatchWidth * kPatchHeight;

using Patch = std::array<float, kPatchPixels>;

class PatchPair {
 public:
  // Begins afresh at `box`.
  void start(const ImageView& frame, const Box& box);
  // Cuts `after` from the region that `before` shows.
  void cut_after(const ImageView& frame);
  // Makes the frame given to cut_after the new `before`, around `box`.
  void move_to(const ImageView& frame, const Box& box);

  const Patch& before() const { return before_; }
  const Patch& after() const { return after_; }
  const Box& region() const { return region_; }

 private:
  void cut_before(const ImageView& frame, int left, int top, int columns, int rows);

  Box region_;
  alignas(32) Patch before_{};
  alignas(32) Patch after_{};
};

}  // namespace harec
