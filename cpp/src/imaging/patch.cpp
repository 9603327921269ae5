#include "imaging/patch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "imaging/simd.hpp"

namespace harec {
namespace {

// Two source positions along one axis, as byte offsets, and the weight of the second in 256ths.
struct Taps {
  std::ptrdiff_t first;
  std::ptrdiff_t second;
  int weight;
};

// Linear interpolation while cells are under two pixels; beyond that, taps at a cell's quarter points.
Taps taps_for(float origin, float shift, float step, int index, int limit, std::ptrdiff_t stride) {
  const float centre = origin + (static_cast<float>(index) + 0.5F) * step;
  const auto offset = [&](float position) {
    return static_cast<std::ptrdiff_t>(std::clamp(position, 0.0F, static_cast<float>(limit - 1))) * stride;
  };
  if (step >= 2) {
    // The taps follow a shift in whole pixels, and their weights make up the rest.
    const float whole = std::floor(shift + 0.5F);
    return {offset(centre + whole - step / 4), offset(centre + whole + step / 4),
            128 + static_cast<int>((shift - whole) * 512 / step)};
  }
  const float position = centre + shift - 0.5F;
  const float below = std::floor(position);
  return {offset(below), offset(below + 1), static_cast<int>((position - below) * 256)};
}

// Blending whole stretches of two rows vectorises, but costs more than the taps alone once a stretch
// holds many more bytes than there are taps.
constexpr int kMostBytesAColumn = 32;
constexpr int kCacheLine = 64;
constexpr int kRowsAhead = 6;

HAREC_KERNEL void blend_rows(const std::uint8_t* __restrict upper, const std::uint8_t* __restrict lower,
                             std::uint16_t weight, int count, std::uint16_t* __restrict out) {
  const auto rest = static_cast<std::uint16_t>(256 - weight);
  for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint16_t>(upper[i] * rest + lower[i] * weight);
}

// `blended(offset)` is the blend of the two rows' bytes at that offset, in 256ths.
template <bool kColour, typename Blended>
void cut_row(Blended blended, std::ptrdiff_t channel, const Taps* columns, int width, float* out) {
  // Red and blue weigh the same, so that RGB and BGR frames give the same result.
  const auto luma = [&](std::ptrdiff_t at) -> int {
    return kColour ? blended(at) + 2 * blended(at + channel) + blended(at + 2 * channel) : blended(at);
  };
  std::array<int, kMaxPatchSide> sums;
  for (int x = 0; x < width; ++x) {
    sums[x] =
        luma(columns[x].first) * (256 - columns[x].weight) + luma(columns[x].second) * columns[x].weight;
  }
  for (int x = 0; x < width; ++x)
    out[x] = static_cast<float>(sums[x]) * (1.0F / (kColour ? 4 * 65536 : 65536));
}

template <bool kColour>
void cut_rows(const ImageView& frame, const Taps* rows, Taps* columns, int width, int height, float* out,
              int stride) {
  const std::ptrdiff_t channel = kColour ? frame.channel_stride : 0;
  const std::ptrdiff_t left = std::min(columns[0].first, columns[width - 1].second);
  const std::ptrdiff_t right = std::max(columns[0].first, columns[width - 1].second);
  const std::ptrdiff_t lowest = left + std::min<std::ptrdiff_t>(2 * channel, 0);
  const std::ptrdiff_t bytes = right - left + 2 * std::abs(channel) + 1;
  const std::uint8_t* data = frame.data + lowest;
  for (int x = 0; x < width; ++x) {
    columns[x].first -= lowest;
    columns[x].second -= lowest;
  }
  const std::ptrdiff_t fetch_step = std::max<std::ptrdiff_t>(kCacheLine, bytes / (2 * width));
  std::array<std::uint16_t, kMostBytesAColumn * kMaxPatchSide> line;
  // The stretches are too short and far apart for the CPU to fetch them ahead by itself.
  int fetched = 0;
  for (int y = 0; y < height; ++y, out += stride) {
    for (; fetched < std::min(y + kRowsAhead, height); ++fetched) {
      for (std::ptrdiff_t at = 0; at < bytes; at += fetch_step) {
        __builtin_prefetch(data + rows[fetched].first + at);
        __builtin_prefetch(data + rows[fetched].second + at);
      }
    }
    const std::uint8_t* upper = data + rows[y].first;
    const std::uint8_t* lower = data + rows[y].second;
    const int weight = rows[y].weight;
    if (bytes > kMostBytesAColumn * width) {
      const auto blended = [&](std::ptrdiff_t at) { return upper[at] * (256 - weight) + lower[at] * weight; };
      cut_row<kColour>(blended, channel, columns, width, out);
      continue;
    }
    blend_rows(upper, lower, static_cast<std::uint16_t>(weight), static_cast<int>(bytes), line.data());
    cut_row<kColour>([&](std::ptrdiff_t at) { return line[at]; }, channel, columns, width, out);
  }
}

}  // namespace

void cut_patch(const ImageView& frame, const Box& box, int width, int height, float* out, int stride) {
  std::array<Taps, kMaxPatchSide> columns;
  std::array<Taps, kMaxPatchSide> rows;
  for (int x = 0; x < width; ++x) {
    columns[x] = taps_for(box.x, frame.shift_x, box.width / static_cast<float>(width), x, frame.width,
                          frame.pixel_stride);
  }
  for (int y = 0; y < height; ++y) {
    rows[y] = taps_for(box.y, frame.shift_y, box.height / static_cast<float>(height), y, frame.height,
                       frame.row_stride);
  }
  (frame.colour ? cut_rows<true> : cut_rows<false>)(frame, rows.data(), columns.data(), width, height, out,
                                                    stride);
}

}  // namespace harec
