// A shape as stretches of its rows, and which of those are connected.
#pragma once

#include <vector>

#include "imaging/plane.hpp"

namespace harec {

struct Run {
  int y = 0;
  int left = 0;
  int right = 0;  // excluded
  int blob = 0;   // set by label_runs

  int length() const { return right - left; }
  Rect rect() const { return {left, y, right, y + 1}; }
};

// Numbers the 8-connected blobs from 0, in order of their first runs, and returns how many there are.
// The runs are in reading order.
int label_runs(std::vector<Run>& runs);

}  // namespace harec
