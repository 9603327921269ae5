#include "harec/patch.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace harec {
namespace {

// Two source positions along one axis, as byte offsets, and the weight of the second in 256ths.
struct Taps {
  std::ptrdiff_t first;
  std::ptrdiff_t second;
  int weight;
};

// Linear interpolation while cells are under two pixels; beyond that, taps at a cell's quarter points.
Taps taps_for(float origin, float step, int index, int limit, std::ptrdiff_t stride) {
  const float centre = origin + (static_cast<float>(index) + 0.5F) * step;
  const auto offset = [&](float position) {
    return static_cast<std::ptrdiff_t>(std::clamp(position, 0.0F, static_cast<float>(limit - 1))) * stride;
  };
  if (step >= 2) return {offset(centre - step / 4), offset(centre + step / 4), 128};
  const float below = std::floor(centre - 0.5F);
  return {offset(below), offset(below + 1), static_cast<int>((centre - 0.5F - below) * 256)};
}

template <bool kColour>
void cut_row(const std::uint8_t* data, std::ptrdiff_t channel, const Taps& row, const Taps* columns,
             int width, float* out) {
  // Red and blue weigh the same, so that RGB and BGR frames give the same result.
  const auto luma = [channel](const std::uint8_t* pixel) {
    return kColour ? pixel[0] + 2 * pixel[channel] + pixel[2 * channel] : pixel[0];
  };
  const std::uint8_t* upper = data + row.first;
  const std::uint8_t* lower = data + row.second;
  for (int x = 0; x < width; ++x) {
    const Taps& column = columns[x];
    const int left =
        luma(upper + column.first) * (256 - row.weight) + luma(lower + column.first) * row.weight;
    const int right =
        luma(upper + column.second) * (256 - row.weight) + luma(lower + column.second) * row.weight;
    out[x] = static_cast<float>(left * (256 - column.weight) + right * column.weight) *
             (1.0F / (kColour ? 4 * 65536 : 65536));
  }
}

}  // namespace

void cut_patch(const ImageView& frame, const Box& box, int width, int height, float* out, int stride) {
  std::array<Taps, kMaxPatchSide> columns;
  for (int x = 0; x < width; ++x) {
    columns[x] = taps_for(box.x, box.width / static_cast<float>(width), x, frame.width, frame.pixel_stride);
  }
  for (int y = 0; y < height; ++y) {
    const Taps row =
        taps_for(box.y, box.height / static_cast<float>(height), y, frame.height, frame.row_stride);
    (frame.colour ? cut_row<true> : cut_row<false>)(frame.data, frame.channel_stride, row, columns.data(),
                                                    width, out + y * stride);
  }
}

}  // namespace harec
