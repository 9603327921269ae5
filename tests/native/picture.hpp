// A picture in any memory layout. Its allocation ends at its last byte, so that AddressSanitizer sees
// any read past it.
#pragma once

#include <algorithm>
#include <vector>

#include "harec/image.hpp"

struct Layout {
  int channels = 1;  // 1, 3 or 4
  int padding = 0;   // bytes after each row
  bool planar = false;
  bool flip_x = false;
  bool flip_y = false;
  bool flip_channels = false;

  static constexpr int kCount = 3 << 5;
  static Layout numbered(int number) {
    const int kind = (number >> 5) % 3;
    return {kind == 0 ? 1 : kind + 2, (number & 1) * 7,  (number & 2) != 0,
            (number & 4) != 0,        (number & 8) != 0, (number & 16) != 0};
  }
};

class Picture {
 public:
  Picture(int width, int height, const Layout& layout = {}) {
    const int used = std::min(layout.channels, 3);
    std::ptrdiff_t pixel = layout.planar ? 1 : layout.channels;
    std::ptrdiff_t row = width * pixel + layout.padding;
    std::ptrdiff_t channel = layout.planar ? row * height : 1;
    bytes_.resize((height - 1) * row + (width - 1) * pixel + (used - 1) * channel + 1);
    const std::uint8_t* first = bytes_.data();
    const auto flip = [&](bool wanted, std::ptrdiff_t& stride, int count) {
      if (!wanted) return;
      first += (count - 1) * stride;
      stride = -stride;
    };
    flip(layout.flip_x, pixel, width);
    flip(layout.flip_y, row, height);
    flip(layout.flip_channels, channel, used);
    view_ = {first, width, height, row, pixel, channel, used == 3};
  }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;

  const harec::ImageView& view() const { return view_; }
  std::vector<std::uint8_t>& bytes() { return bytes_; }

  // Sets every channel of the pixels of this rectangle that are inside the picture to level(x, y).
  template <typename Level>
  void paint(int left, int top, int width, int height, Level level) {
    for (int y = std::max(top, 0); y < std::min(top + height, view_.height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + width, view_.width); ++x) {
        std::uint8_t* pixel = bytes_.data() + (view_.at(x, y) - bytes_.data());
        pixel[0] = static_cast<std::uint8_t>(std::clamp(level(x, y), 0, 255));
        if (view_.colour) pixel[view_.channel_stride] = pixel[2 * view_.channel_stride] = pixel[0];
      }
    }
  }

 private:
  std::vector<std::uint8_t> bytes_;
  harec::ImageView view_;
};

// A fixed pattern of levels from 0 to 63, in squares of this side.
inline int texture(int x, int y, int side) {
  return static_cast<int>((static_cast<std::uint32_t>(x / side * 7919 + y / side * 104729) * 2654435761U) >>
                          26);
}
