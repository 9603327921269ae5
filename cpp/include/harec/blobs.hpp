// Connected regions of a mask. They are kept as runs of cells, so the cost follows the outlines rather
// than the areas, and an empty mask costs one quick scan.
#pragma once

#include <vector>

#include "harec/plane.hpp"

namespace harec {

struct Run {
  int y;
  int left;
  int right;  // excluded
  int blob;   // index into BlobFinder::blobs()

  int length() const { return right - left; }
  Rect rect() const { return {left, y, right, y + 1}; }
};

struct Blob {
  Rect rect;
  int area = 0;
  int runs = 0;
};

class BlobFinder {
 public:
  // Makes room for the worst mask on this grid, so that find() never allocates.
  void reset(const Grid& grid);
  // The mask holds 0 or 255, and 0 on its border. Cells that touch at a corner are connected.
  void find(const Bytes& mask);

  // Both in reading order.
  const std::vector<Blob>& blobs() const { return blobs_; }
  const std::vector<Run>& runs() const { return runs_; }

 private:
  void scan_row(const std::uint8_t* row, int y);
  int root_of(int run);

  Grid grid_;
  std::vector<Run> runs_;
  std::vector<Blob> blobs_;
};

}  // namespace harec
