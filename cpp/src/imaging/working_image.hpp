// The small grey picture that segmentation works on. Each cell is the mean of two pixels, so the cost is
// bounded and, from 640x480 up, at least three rows in four are never fetched from memory.
#pragma once

#include "imaging/plane.hpp"

namespace harec {

// Renews these cells of `luma`, which has been reset for this grid.
// Red and blue weigh the same, so their order does not matter.
// The frame's shift is undone, and cells that it has taken out of view keep their last level.
void shrink_frame(ImageView frame, const Grid& grid, const Rect& cells, Bytes& luma);

}  // namespace harec
