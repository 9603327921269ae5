#include "imaging/working_image.hpp"

#include <array>
#include <cstdlib>
#include <cstring>

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kChunk = 64;            // cells converted at a time
constexpr int kStretch = 4 * kChunk;  // the same for grey frames
constexpr int kCacheLine = 64;
constexpr int kRowsAhead = 2;

template <int kValue>
using Fixed = std::integral_constant<int, kValue>;

// A colour pixel with the first channel in the lowest byte. It reaches one byte past the pixel.
std::uint32_t word_at(const Byte* pixel) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  std::uint32_t word = 0;
  std::memcpy(&word, pixel, sizeof word);
  return word;
}

Byte mix_words(std::uint32_t first, std::uint32_t second) {
  const std::uint32_t outer = (first & 0xFF00FF) + (second & 0xFF00FF);
  const std::uint32_t middle = ((first & 0xFF00) + (second & 0xFF00)) >> 7;
  return ((outer & 0xFFFF) + (outer >> 16) + middle + 4) >> 3;
}

template <typename Stride>
[[gnu::always_inline]] inline void mix_packed_by(const Byte* __restrict first, const Byte* __restrict second,
                                                 Stride advance, int count, Byte* __restrict luma) {
  for (int x = 0; x < count; ++x)
    luma[x] = mix_words(word_at(first + x * advance), word_at(second + x * advance));
}

// For pixels whose channels lie side by side. Only a constant stride vectorises, so those of the common
// sizes are spelt out and the others are gathered first.
HAREC_KERNEL void mix_packed(const Byte* first, const Byte* second, std::ptrdiff_t advance, int count,
                             Byte* luma) {
  if (advance == 3) return mix_packed_by(first, second, Fixed<3>{}, count, luma);
  if (advance == 12) return mix_packed_by(first, second, Fixed<12>{}, count, luma);
  if (advance == 16) return mix_packed_by(first, second, Fixed<16>{}, count, luma);
  std::array<std::uint32_t, kChunk> firsts;
  std::array<std::uint32_t, kChunk> seconds;
#pragma GCC unroll 4
  for (int x = 0; x < count; ++x) {
    firsts[x] = word_at(first + x * advance);
    seconds[x] = word_at(second + x * advance);
  }
  for (int x = 0; x < count; ++x) luma[x] = mix_words(firsts[x], seconds[x]);
}

template <typename Stride>
[[gnu::always_inline]] inline void mix_grey_by(const Byte* __restrict first, const Byte* __restrict second,
                                               Stride advance, int count, Byte* __restrict luma) {
  for (int x = 0; x < count; ++x) luma[x] = (first[x * advance] + second[x * advance] + 1) >> 1;
}

HAREC_KERNEL void mix_grey(const Byte* first, const Byte* second, std::ptrdiff_t advance, int count,
                           Byte* luma) {
  if (advance == 1) return mix_grey_by(first, second, Fixed<1>{}, count, luma);
  if (advance == 2) return mix_grey_by(first, second, Fixed<2>{}, count, luma);
  if (advance == 4) return mix_grey_by(first, second, Fixed<4>{}, count, luma);
  mix_grey_by(first, second, advance, count, luma);
}

// Rows this far apart defeat the processor's own prefetching, and waiting for memory is most of the cost.
void prefetch(const Byte* first, std::ptrdiff_t advance, int count) {
  const std::ptrdiff_t span = advance * (count - 1);
  const Byte* lowest = span < 0 ? first + span : first;
  const std::ptrdiff_t hop = std::max<std::ptrdiff_t>(std::abs(advance), kCacheLine);
  for (std::ptrdiff_t offset = 0; offset <= std::abs(span); offset += hop)
    __builtin_prefetch(lowest + offset);
}

// `frame` has its channels in rising order.
void mix_colour(const ImageView& frame, const Byte* first, const Byte* second, std::ptrdiff_t advance,
                int count, bool at_side, Byte* luma) {
  const std::ptrdiff_t channel = frame.channel_stride;
  // A word must not reach past the row's last pixel.
  const int packed = channel == 1 && frame.pixel_stride >= 3 ? count - (at_side ? 1 : 0) : 0;
  mix_packed(first, second, advance, packed, luma);
  const auto gather = [channel](const Byte* pixel) {
    return pixel[0] | pixel[channel] << 8 | pixel[2 * channel] << 16;
  };
  for (int x = packed; x < count; ++x)
    luma[x] = mix_words(gather(first + x * advance), gather(second + x * advance));
}

// Fills these cells from the pixels that lie `right` and `down` of their own.
void shrink_cells(const ImageView& frame, int step, const Rect& cells, int right, int down, Byte* luma,
                  int stride) {
  const int upper = (step - 1) / 2;
  const int lower = step == 2 ? 1 : upper;  // such a frame is small enough to read both rows
  const std::ptrdiff_t advance = step * frame.pixel_stride;
  const std::ptrdiff_t ahead = kRowsAhead * step * frame.row_stride;
  const int chunk = frame.colour ? kChunk : kStretch;
  for (int y = cells.top; y < cells.bottom; ++y, luma += stride) {
    for (int x = cells.left; x < cells.right; x += chunk) {
      const int count = std::min(chunk, cells.right - x);
      const Byte* first = frame.at(x * step + step / 4 + right, y * step + upper + down);
      const Byte* second = frame.at(x * step + 3 * step / 4 + right, y * step + lower + down);
      if (y + kRowsAhead < cells.bottom) {
        prefetch(first + ahead, advance, count);
        if (lower != upper) prefetch(second + ahead, advance, count);
      }
      Byte* out = luma + x - cells.left;
      if (frame.colour) {
        mix_colour(frame, first, second, advance, count, x + count == cells.right, out);
      } else {
        mix_grey(first, second, advance, count, out);
      }
    }
  }
}

// `corners` holds four stretches of kStretch cells, and the weights are in 256ths.
HAREC_KERNEL void blend_corners(const Byte* __restrict corners, const std::uint16_t* __restrict weights,
                                int count, Byte* __restrict luma) {
  for (int x = 0; x < count; ++x) {
    std::uint16_t sum = 128;
    for (int corner = 0; corner < 4; ++corner) sum += corners[corner * kStretch + x] * weights[corner];
    luma[x] = sum >> 8;
  }
}

// Cells are too coarse to be shifted themselves, so they are read at the four whole shifts round the true
// one.
void shrink_shifted(const ImageView& frame, const Grid& grid, Bytes& luma) {
  const auto right = static_cast<int>(std::floor(frame.shift_x));
  const auto down = static_cast<int>(std::floor(frame.shift_y));
  const auto sixteenths = [](float shift) {
    return static_cast<int>(std::lround((shift - std::floor(shift)) * 16));
  };
  const int across = sixteenths(frame.shift_x);
  const int below = sixteenths(frame.shift_y);
  std::array<std::uint16_t, 4> weights{};
  for (int corner = 0; corner < 4; ++corner)
    weights[corner] = (corner % 2 == 0 ? 16 - across : across) * (corner / 2 == 0 ? 16 - below : below);
  const int step = grid.step;
  const Rect inside = Rect{(step - 1 - right) / step, (step - 1 - down) / step,
                           (frame.width - right - 1) / step, (frame.height - down - 1) / step}
                          .within(grid.bounds());
  std::array<Byte, 4 * kStretch> corners{};
  for (int y = inside.top; y < inside.bottom; ++y) {
    for (int x = inside.left; x < inside.right; x += kStretch) {
      const Rect stretch{x, y, std::min(x + kStretch, inside.right), y + 1};
      for (int corner = 0; corner < 4; ++corner)
        shrink_cells(frame, step, stretch, right + corner % 2, down + corner / 2, &corners[corner * kStretch],
                     0);
      blend_corners(corners.data(), weights.data(), stretch.width(), &luma[grid.index(x, y)]);
    }
  }
}

}  // namespace

void shrink_frame(ImageView frame, const Grid& grid, Bytes& luma) {
  if (frame.colour && frame.channel_stride < 0) {  // the channels' order does not matter
    frame.data += 2 * frame.channel_stride;
    frame.channel_stride = -frame.channel_stride;
  }
  if (frame.shift_x != 0 || frame.shift_y != 0) return shrink_shifted(frame, grid, luma);
  shrink_cells(frame, grid.step, grid.bounds(), 0, 0, luma.data(), grid.stride);
}

}  // namespace harec
