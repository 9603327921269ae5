// The sector-flow descriptor: Horn-Schunck flow since the last look, in that look's box, scaled to
// 120x120. Each quarter of the box, in reading order, is cut about its centre into 18 sectors of 20
// degrees, counter-clockwise from the right. The 72 sums of rightward flow, then the 72 of downward
// flow, make a vector of unit length. The first look, and one without movement, gives zeros.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

std::unique_ptr<Descriptor> make_sector_flow();

}  // namespace harec
