// Clean-up of masks that hold 0 or 255, and 0 on their border. An output is never also an input.
#pragma once

#include "imaging/plane.hpp"

namespace harec {

// Keeps the cells whose 3x3 neighbourhood holds at least `needed`. False if none does.
bool keep_crowded(const Grid& grid, const Bytes& mask, int needed, Bytes& out);

// Adds each cell from which `bridge` leads to the mask in all four directions. The picture's top and bottom
// count as mask, since they cut people off. `mask` lies within `bridge`.
void fill_between(const Grid& grid, const Bytes& bridge, Bytes& mask, Bytes& scratch);

// Fills gaps of up to two cells, within `allowed`.
void close_gaps(const Grid& grid, const Bytes& mask, const Bytes& allowed, Bytes& scratch, Bytes& out);

}  // namespace harec
