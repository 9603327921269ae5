// Connected regions of a mask. They are kept as runs of cells, so the cost follows the outlines rather
// than the areas, and an empty mask costs one quick scan.
#pragma once

#include <cstring>
#include <vector>

#include "imaging/plane.hpp"
#include "imaging/runs.hpp"

namespace harec {

// Calls visit(left, right) for each stretch of 255 in a row of a mask. It reads eight cells at a time,
// and so up to seven past the row, which every plane allows.
template <typename Visit>
void for_each_run(const std::uint8_t* row, int width, Visit visit) {
  const auto skip = [&](int x, std::uint64_t pattern) {
    for (; x < width; x += sizeof pattern) {
      std::uint64_t word = 0;
      std::memcpy(&word, row + x, sizeof word);
      if (word != pattern) return std::min(x + __builtin_ctzll(word ^ pattern) / 8, width);
    }
    return width;
  };
  for (int left = skip(0, 0); left < width;) {
    const int right = skip(left, ~std::uint64_t{0});
    visit(left, right);
    left = skip(right, 0);
  }
}

struct Blob {
  Rect rect;
  int area = 0;
  int runs = 0;

  float fill() const { return ratio(area, rect.area()); }
  void add(const Blob& other) {
    rect = rect.joined(other.rect);
    area += other.area;
    runs += other.runs;
  }
};

// The least area, in cells, that a person's blobs can have.
inline int smallest_person(const Grid& grid) {
  constexpr int kCellsPerPersonCell = 1200;  // 16 cells of 160x120
  constexpr int kLeastCells = 6;             // in a tiny frame; fewer are noise
  return std::max(grid.cells() / kCellsPerPersonCell, kLeastCells);
}

// Keeps the `limit` largest, the largest first.
template <typename Piece>
void insert_by_area(std::vector<Piece>& pieces, const Piece& piece, std::size_t limit) {
  const auto larger = [](const Piece& a, const Piece& b) { return a.area > b.area; };
  pieces.insert(std::upper_bound(pieces.begin(), pieces.end(), piece, larger), piece);
  if (pieces.size() > limit) pieces.pop_back();
}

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
  Grid grid_;
  std::vector<Run> runs_;
  std::vector<Blob> blobs_;
};

}  // namespace harec
