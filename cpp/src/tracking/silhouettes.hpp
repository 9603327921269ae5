// Boxes round the people in a mask that the caller supplies.
#pragma once

#include <vector>

#include "imaging/blobs.hpp"

namespace harec {

class Silhouettes {
 public:
  void reset(const Grid& grid);
  // `mask` has the frame's size. Pieces that fit one body share a box, and specks get none.
  void update(const ImageView& mask, const Bytes& allowed);

  // Set wherever any of its pixels is, so that no thin limb is missed.
  const Bytes& cells() const { return cells_; }
  const std::vector<Box>& boxes() const { return boxes_; }

 private:
  void group_blobs();

  Grid grid_;
  Bytes cells_;
  BlobFinder finder_;
  std::vector<std::uint8_t> row_;
  std::vector<Blob> bodies_;
  std::vector<Box> boxes_;
};

}  // namespace harec
