// Clean-up of masks that hold 0 or 255, and 0 on their border. An output is never also an input.
#pragma once

#include "harec/plane.hpp"

namespace harec {

// Keeps the cells of `mask` that have at least `needed` cells of `crowd` in their 3x3 neighbourhood.
void keep_crowded(const Grid& grid, const Bytes& mask, const Bytes& crowd, int needed, Bytes& out);

// Adds to `mask` each stretch of `bridge` that joins two of its cells along a row. `mask` lies within
// `bridge`.
void fill_between(const Grid& grid, const Bytes& bridge, Bytes& mask, Bytes& scratch);

// Fills gaps of up to two cells, within `allowed`.
void close_gaps(const Grid& grid, const Bytes& mask, const Bytes& allowed, Bytes& scratch, Bytes& out);

}  // namespace harec
