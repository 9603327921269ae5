// The rough shape and movement of a person's silhouette, and how much of them the camera has seen. It
// reads a fixed number of samples, so it costs the same for any box. Lengths are shares of the box's
// longer side.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

// First come these values:
//   0-2   the centroid's rightward and downward velocity, and its vertical speed
//   3-5   the spread across and down, and their correlation
//   6, 7  the share of samples on the person, and how far the centroid is below the box's centre
//   8-10  1 if the box touches a side, the top or the bottom of the frame
//   11    the seconds for which the person has been seen, up to 4
inline constexpr int kPostureSize = 12;
// Then the share of each cell that the person fills, row by row.
inline constexpr int kOccupancyRows = 6;
inline constexpr int kOccupancyColumns = 4;
inline constexpr int kOccupancySize = kOccupancyRows * kOccupancyColumns;

std::unique_ptr<Descriptor> make_posture();

}  // namespace harec
