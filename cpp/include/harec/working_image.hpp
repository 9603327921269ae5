// The small picture that detection works on. Each cell is the mean of two pixels, so the cost is bounded
// and, from 640x480 up, at least three rows in four are never fetched from memory.
#pragma once

#include <array>

#include "harec/plane.hpp"

namespace harec {

// Brightness, then two colour differences that do not change when red and blue swap places.
struct WorkingImage {
  static constexpr int kChannels = 3;
  std::array<Bytes, kChannels> channels;
  bool colour = false;  // otherwise only luma() is filled

  const Bytes& luma() const { return channels[0]; }
  int channel_count() const { return colour ? kChannels : 1; }
  void reset(const Grid& grid, bool with_colour);
};

// `out` has been reset for this grid and for the frame's colour.
void shrink_frame(const ImageView& frame, const Grid& grid, WorkingImage& out);

}  // namespace harec
