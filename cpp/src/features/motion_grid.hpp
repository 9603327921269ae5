// The motion grid: histograms over 8 rows and 6 columns of cells on a person's patch. It needs no
// silhouette and does not depend on the camera's gain. Values are ordered by bin, then row, then column.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

inline constexpr int kGridRows = 8;
inline constexpr int kGridColumns = 6;
inline constexpr int kGridCells = kGridRows * kGridColumns;
inline constexpr int kDirections = 8;    // clockwise from the right
inline constexpr int kOrientations = 6;  // of the gradient, in steps of 30 degrees from horizontal

struct GridPart {
  int offset;
  int size;

  constexpr int end() const { return offset + size; }
};

// Speed, by direction.
inline constexpr GridPart kFlow = {0, kDirections * kGridCells};
// How much the picture changed, by the orientation of its edges: the shape of what moves.
inline constexpr GridPart kChange = {kFlow.end(), kOrientations * kGridCells};
// Edge strength, by orientation: the shape of everything, moving or not.
inline constexpr GridPart kEdges = {kChange.end(), kOrientations * kGridCells};
// The same three over 4 rows and 3 columns.
inline constexpr GridPart kCoarseFlow = {kEdges.end(), kFlow.size / 4};
inline constexpr GridPart kCoarseChange = {kCoarseFlow.end(), kChange.size / 4};
inline constexpr GridPart kCoarseEdges = {kCoarseChange.end(), kEdges.size / 4};
// What normalising a histogram hides: the square roots of all flow and of all change, and the net
// rightward and downward flow.
inline constexpr GridPart kActivity = {kCoarseEdges.end(), 4};

std::unique_ptr<Descriptor> make_motion_grid();

}  // namespace harec
