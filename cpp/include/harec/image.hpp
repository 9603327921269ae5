// The picture types that every stage shares. The core never owns or copies a caller's frame: it
// reads the few pixels it needs through a view, so a frame's cost does not grow with its size.
#pragma once

#include <cstddef>
#include <cstdint>

namespace harec {

inline constexpr int kMaxFrameSide = 8192;
inline constexpr int kMinFrameSide = 16;

// A borrowed 8-bit picture. Strides are in bytes and may be zero or negative.
struct ImageView {
  const std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t pixel_stride = 1;
  std::ptrdiff_t channel_stride = 0;
  bool colour = false;  // three channels, RGB or BGR alike; otherwise one
  // How far camera shake has moved the picture, in pixels. Scene measures it; a caller leaves it at 0.
  float shift_x = 0;
  float shift_y = 0;

  static ImageView packed(const std::uint8_t* pixels, int columns, int rows) {
    return {pixels, columns, rows, columns, 1, 0, false};
  }

  const std::uint8_t* at(int x, int y) const { return data + y * row_stride + x * pixel_stride; }

  // The rectangle must lie inside the picture.
  ImageView crop(int x, int y, int columns, int rows) const {
    return {at(x, y), columns, rows, row_stride, pixel_stride, channel_stride, colour};
  }
  // One channel as a grey picture. A grey picture is its own.
  ImageView channel(int index) const {
    ImageView grey = *this;
    grey.data += colour ? index * channel_stride : 0;
    grey.colour = false;
    return grey;
  }
};

// In frame pixels.
struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  float centre_x() const { return x + width / 2; }
  float centre_y() const { return y + height / 2; }
  float right() const { return x + width; }
  float bottom() const { return y + height; }
  float area() const { return width * height; }
  float size() const { return width > height ? width : height; }
  bool empty() const { return !(width > 0 && height > 0); }
  Box scaled(float by) const { return {x * by, y * by, width * by, height * by}; }
};

// Moves the point (u, v) to (xx u + xy v + x, yx u + yy v + y). A frame's top left corner is (0, 0).
struct Affine {
  float xx = 1, xy = 0, x = 0;
  float yx = 0, yy = 1, y = 0;

  float determinant() const { return xx * yy - xy * yx; }
};

}  // namespace harec
