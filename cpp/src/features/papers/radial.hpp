// The radial-bin descriptor: the silhouette, less regions under a tenth of it, cut about its centroid
// into 12 bins of 30 degrees, counter-clockwise from the right. Each bin gives 13 values: the mean and
// variance of its corners' distances from the centroid, area, eccentricity, perimeter, orientation and
// seven Hu moments. Lengths are in radii of the silhouette, so its resolution does not matter.
// An empty bin gives zeros.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

std::unique_ptr<Descriptor> make_radial();

}  // namespace harec
