// Pictures at working size. All planes of a scene share one layout with a border round the cells, so that a
// kernel is one flat loop over the whole plane and may read its neighbours without a bounds check.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "harec/image.hpp"

namespace harec {

inline float ratio(int a, int b) { return static_cast<float>(a) / static_cast<float>(std::max(b, 1)); }

// How far both edges have gone the same way: growth on one side is not travel.
template <typename Length>
float common_shift(Length first, Length second) {
  return static_cast<float>(std::clamp(Length{0}, std::min(first, second), std::max(first, second)));
}

// In cells; right and bottom are excluded.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  static Rect nearest(const Box& box) {
    const auto round = [](float value) { return static_cast<int>(std::floor(value + 0.5F)); };
    return {round(box.x), round(box.y), round(box.x + box.width), round(box.y + box.height)};
  }
  Box box() const {
    return {static_cast<float>(left), static_cast<float>(top), static_cast<float>(width()),
            static_cast<float>(height())};
  }

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  int longer_side() const { return std::max(width(), height()); }
  bool empty() const { return right <= left || bottom <= top; }
  int area() const { return empty() ? 0 : width() * height(); }

  // The cells between two rectangles; negative by as much as they overlap.
  int gap_x(const Rect& other) const { return std::max(left, other.left) - std::min(right, other.right); }
  int gap_y(const Rect& other) const { return std::max(top, other.top) - std::min(bottom, other.bottom); }
  int gap(const Rect& other) const { return std::max(gap_x(other), gap_y(other)); }

  // As a share of the narrower one's width; negative if they are apart.
  float shared_columns(const Rect& other) const {
    return ratio(-gap_x(other), std::min(width(), other.width()));
  }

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

inline float shared_area(const Box& a, const Box& b) {
  return std::max(std::min(a.right(), b.right()) - std::max(a.x, b.x), 0.0F) *
         std::max(std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y), 0.0F);
}

// Keeps at least a pixel each way. False if none of the box is inside the frame.
inline bool clip_to_frame(Box& box, int frame_width, int frame_height) {
  const auto clip = [](float& start, float& length, float end) {
    if (start >= end || start + length <= 0) return false;
    if (start < 0) length += start;
    start = std::clamp(start, 0.0F, end - 1);
    length = std::clamp(length, 1.0F, end - start);
    return true;
  };
  return clip(box.x, box.width, static_cast<float>(frame_width)) &&
         clip(box.y, box.height, static_cast<float>(frame_height));
}

// How a frame divides into square cells.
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
  bool at_side(const Rect& rect) const { return rect.left == 0 || rect.right == width; }
  bool same_frame(int columns, int rows) const { return columns == frame_width && rows == frame_height; }
  Rect cells_of(const Box& box) const {
    const auto side = static_cast<float>(step);
    return Rect::nearest({box.x / side, box.y / side, box.width / side, box.height / side}).within(bounds());
  }
  // The pixels left over at the frame's right and bottom go with the last cells.
  Rect pixels_of(const Rect& rect) const {
    return {rect.left * step, rect.top * step, rect.right == width ? frame_width : rect.right * step,
            rect.bottom == height ? frame_height : rect.bottom * step};
  }
};

template <typename T>
class Plane {
 public:
  void reset(const Grid& grid) { fill(grid, 0); }
  // Sets the border too.
  void fill(const Grid& grid, T value) {
    origin_ = Grid::kBorder * (grid.stride + 1) + 8;
    cells_.assign(grid.span() + 2 * origin_, value);
  }

  // Copies the outermost cells into the border next to them.
  void extend_edges(const Grid& grid) {
    for (T* row = data(); row != data() + grid.span(); row += grid.stride) {
      row[-1] = row[0];
      row[grid.width] = row[grid.width - 1];
    }
    std::copy_n(data(), grid.width, data() - grid.stride);
    std::copy_n(data() + grid.span() - grid.stride, grid.width, data() + grid.span());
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
