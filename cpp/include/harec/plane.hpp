// Pictures at working size. All planes of a scene share one layout with a border of zeros, so that a
// kernel is one flat loop over the whole plane and may read its neighbours without a bounds check.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "harec/image.hpp"

namespace harec {

// In cells; right and bottom are excluded.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  int longer_side() const { return std::max(width(), height()); }
  bool empty() const { return right <= left || bottom <= top; }
  int area() const { return empty() ? 0 : width() * height(); }

  Rect grown(int by) const { return {left - by, top - by, right + by, bottom + by}; }
  Rect within(const Rect& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  Rect joined(const Rect& other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
};

// How a frame divides into square cells. The last few rows and columns of pixels may belong to none.
struct Grid {
  static constexpr int kMaxCells = 192 * 144;
  static constexpr int kBorder = 2;

  int frame_width = 0;
  int frame_height = 0;
  int step = 1;  // a cell's side in frame pixels
  int width = 0;
  int height = 0;
  int stride = 0;

  static Grid over(int columns, int rows) {
    int side = 1;
    while ((columns / side) * (rows / side) > kMaxCells) ++side;
    return {columns, rows, side, columns / side, rows / side, columns / side + kBorder};
  }

  int cells() const { return width * height; }
  // The length of a flat loop over a plane: every cell, and the border between the rows.
  int span() const { return stride * height; }
  int index(int x, int y) const { return y * stride + x; }
  Rect bounds() const { return {0, 0, width, height}; }
};

template <typename T>
class Plane {
 public:
  void reset(const Grid& grid, T value = 0) {
    origin_ = Grid::kBorder * (grid.stride + 1);
    cells_.assign(grid.span() + 2 * origin_, 0);
    for (int y = 0; y < grid.height; ++y) std::fill_n(data() + grid.index(0, y), grid.width, value);
  }

  T* data() { return cells_.data() + origin_; }
  const T* data() const { return cells_.data() + origin_; }
  T& operator[](int index) { return data()[index]; }
  T operator[](int index) const { return data()[index]; }

 private:
  std::vector<T> cells_;
  int origin_ = 0;
};

using Bytes = Plane<std::uint8_t>;

inline ImageView view_of(const Bytes& plane, const Grid& grid) {
  return {plane.data(), grid.width, grid.height, grid.stride, 1, 0, false};
}

}  // namespace harec
