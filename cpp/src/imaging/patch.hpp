// A person's picture at a fixed size, cut from the source frame so that distant people keep their detail.
#pragma once

#include "harec/image.hpp"

namespace harec {

inline constexpr int kMaxPatchSide = 128;

// Resamples `box` to `width` x `height` grey levels (0 to 255) in rows `stride` apart. Each is the mean
// of a fixed number of taps, so the cost does not depend on the box. Outside the frame the edge repeats.
// The box moves with the frame's shift.
void cut_patch(const ImageView& frame, const Box& box, int width, int height, float* out, int stride);

inline void cut_patch(const ImageView& frame, const Box& box, int width, int height, float* out) {
  cut_patch(frame, box, width, height, out, width);
}

}  // namespace harec
