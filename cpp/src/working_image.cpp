#include "harec/working_image.hpp"

#include <array>
#include <cstring>

#include "harec/simd.hpp"

namespace harec {
namespace {

constexpr int kChunk = 256;  // cells converted at a time

// Gathering is the one step that depends on the frame's layout. It leaves a colour pixel as a word with
// the first channel in its lowest byte.
void gather_colour(const ImageView& frame, int x, int y, int step, int count, std::uint32_t* out) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  const std::uint8_t* pixel = frame.at(x, y);
  const std::ptrdiff_t advance = step * frame.pixel_stride;
  std::ptrdiff_t channel = frame.channel_stride;
  if (channel < 0) {  // a reversed view of the channels: their order does not matter
    pixel += 2 * channel;
    channel = -channel;
  }
  int done = 0;
  if (channel == 1 && frame.pixel_stride >= 3) {
    // A word reaches one byte past its pixel, so the last pixel is left to the loop below.
#pragma GCC unroll 8
    for (; done < count - 1; ++done) std::memcpy(out + done, pixel + done * advance, sizeof *out);
  }
  for (; done < count; ++done) {
    const std::uint8_t* first = pixel + done * advance;
    out[done] = first[0] | first[channel] << 8 | first[2 * channel] << 16;
  }
}

HAREC_KERNEL void mix_colour(const std::uint32_t* __restrict first, const std::uint32_t* __restrict second,
                             int count, std::uint8_t* __restrict luma) {
  for (int x = 0; x < count; ++x) {
    const std::uint32_t outer = (first[x] & 0xFF00FF) + (second[x] & 0xFF00FF);
    const std::uint32_t middle = ((first[x] & 0xFF00) + (second[x] & 0xFF00)) >> 7;
    luma[x] = ((outer & 0xFFFF) + (outer >> 16) + middle + 4) >> 3;
  }
}

template <typename Stride>
[[gnu::always_inline]] inline void mix_grey_by(const std::uint8_t* __restrict first,
                                               const std::uint8_t* __restrict second, Stride advance,
                                               int count, std::uint8_t* __restrict luma) {
  for (int x = 0; x < count; ++x) luma[x] = (first[x * advance] + second[x * advance] + 1) >> 1;
}

// The strides of the common sizes are spelt out, because only a constant stride vectorises.
HAREC_KERNEL void mix_grey(const std::uint8_t* first, const std::uint8_t* second, std::ptrdiff_t advance,
                           int count, std::uint8_t* luma) {
  switch (advance) {
    case 1:
      return mix_grey_by(first, second, std::integral_constant<int, 1>{}, count, luma);
    case 2:
      return mix_grey_by(first, second, std::integral_constant<int, 2>{}, count, luma);
    case 4:
      return mix_grey_by(first, second, std::integral_constant<int, 4>{}, count, luma);
    default:
      return mix_grey_by(first, second, advance, count, luma);
  }
}

}  // namespace

void shrink_frame(const ImageView& frame, const Grid& grid, Bytes& luma) {
  const int step = grid.step;
  const int left = step / 4;
  const int right = 3 * step / 4;
  const int upper = (step - 1) / 2;
  const int lower = step == 2 ? 1 : upper;  // such a frame is small enough to read both rows
  for (int y = 0; y < grid.height; ++y) {
    if (!frame.colour) {
      mix_grey(frame.at(left, y * step + upper), frame.at(right, y * step + lower), step * frame.pixel_stride,
               grid.width, &luma[grid.index(0, y)]);
      continue;
    }
    for (int x = 0; x < grid.width; x += kChunk) {
      const int count = std::min(kChunk, grid.width - x);
      const int index = grid.index(x, y);
      std::array<std::uint32_t, kChunk> first;
      std::array<std::uint32_t, kChunk> second;
      gather_colour(frame, x * step + left, y * step + upper, step, count, first.data());
      gather_colour(frame, x * step + right, y * step + lower, step, count, second.data());
      mix_colour(first.data(), second.data(), count, &luma[index]);
    }
  }
}

}  // namespace harec
