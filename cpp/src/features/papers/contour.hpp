// The contour descriptor: the distance of each point on the outline of the silhouette's largest region
// from those points' centre of mass, counter-clockwise from the top, resampled to 180 values of unit
// length. An empty silhouette gives zeros.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

std::unique_ptr<Descriptor> make_contour();

}  // namespace harec
