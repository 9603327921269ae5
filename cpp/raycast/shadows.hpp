// The soft shadows that limbs throw, and the dimming of whatever they nearly touch.
#pragma once

#include "geometry.hpp"

namespace raycast {

// `points` holds all x, then all y, then all z. Writes the share of each point's light that is left.
void shade(const Solid* solids, int count, const Lamp& lamp, const float* points, int point_count,
           float* light);

}  // namespace raycast
