#include "imaging/working_image.hpp"

#include <array>
#include <cstdlib>
#include <cstring>

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

// Cells converted at a time. It is a whole row of most grids, because the end of each run is not vectorised.
constexpr int kChunk = 256;
constexpr int kCacheLine = 64;
constexpr int kRowsAhead = 3;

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
// It must be inlined: GCC drops a call that does nothing but prefetch.
[[gnu::always_inline]] inline void prefetch(const Byte* first, std::ptrdiff_t advance, int count) {
  const std::ptrdiff_t span = advance * (count - 1);
  const Byte* lowest = span < 0 ? first + span : first;
  const std::ptrdiff_t hop = std::max<std::ptrdiff_t>(std::abs(advance), kCacheLine);
  for (std::ptrdiff_t offset = 0; offset <= std::abs(span); offset += hop)
    __builtin_prefetch(lowest + offset);
}

// `frame` has its channels in rising order.
[[gnu::always_inline]] inline void mix_colour(const ImageView& frame, const Byte* first, const Byte* second,
                                              std::ptrdiff_t advance, int count, bool at_side, Byte* luma) {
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

// The one or two rows of a cell that are read.
int upper_row(int step) { return (step - 1) / 2; }
int lower_row(int step) { return step == 2 ? 1 : upper_row(step); }  // such a frame is small enough for both

// `upper` and `lower` point into those rows, at the left of the first cell.
[[gnu::always_inline]] inline void mix_cells(const ImageView& frame, int step, const Byte* upper,
                                             const Byte* lower, int count, bool at_side, Byte* luma) {
  const Byte* first = upper + step / 4 * frame.pixel_stride;
  const Byte* second = lower + 3 * step / 4 * frame.pixel_stride;
  if (frame.colour) return mix_colour(frame, first, second, step * frame.pixel_stride, count, at_side, luma);
  mix_grey(first, second, step * frame.pixel_stride, count, luma);
}

void shrink_steady(const ImageView& frame, const Grid& grid, const Rect& cells, Bytes& luma) {
  const int step = grid.step;
  const std::ptrdiff_t advance = step * frame.pixel_stride;
  const std::ptrdiff_t ahead = kRowsAhead * step * frame.row_stride + step / 4 * frame.pixel_stride;
  for (int y = cells.top; y < cells.bottom; ++y) {
    for (int x = cells.left; x < cells.right; x += kChunk) {
      const int count = std::min(kChunk, cells.right - x);
      const Byte* upper = frame.at(x * step, y * step + upper_row(step));
      const Byte* lower = frame.at(x * step, y * step + lower_row(step));
      if (y + kRowsAhead < cells.bottom) {
        prefetch(upper + ahead, advance, count);
        if (lower != upper) prefetch(lower + ahead, advance, count);
      }
      mix_cells(frame, step, upper, lower, count, x + count == grid.width, &luma[grid.index(x, y)]);
    }
  }
}

using Weights = std::array<std::uint16_t, 4>;  // of a byte, and those right, below and right below; in 256ths

Byte blend(const Byte* byte, std::ptrdiff_t right, std::ptrdiff_t below, const Weights& weights) {
  return static_cast<std::uint16_t>(byte[0] * weights[0] + byte[right] * weights[1] +
                                    byte[below] * weights[2] + byte[below + right] * weights[3] + 128) >>
         8;
}

HAREC_KERNEL void blend_bytes(const Byte* __restrict bytes, std::ptrdiff_t right, std::ptrdiff_t below,
                              Weights weights, int count, Byte* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = blend(bytes + i, right, below, weights);
}

// Reads a frame between its pixels.
class Interpolator {
 public:
  static constexpr int kMostPixels = 1024;
  using Line = std::array<Byte, 4 * kMostPixels>;

  explicit Interpolator(const ImageView& frame)
      : frame_(frame),
        interleaved_(frame.pixel_stride > 0 && frame.pixel_stride <= 4 &&
                     (!frame.colour || frame.channel_stride == 1)) {
    const auto sixteenths = [](float shift) {
      return static_cast<int>(std::lround((shift - std::floor(shift)) * 16));
    };
    const int right = sixteenths(frame.shift_x);
    const int below = sixteenths(frame.shift_y);
    for (int corner = 0; corner < 4; ++corner)
      weights_[corner] = (corner % 2 == 0 ? 16 - right : right) * (corner / 2 == 0 ? 16 - below : below);
  }

  // How the pixels lie in a Line.
  ImageView layout() const {
    return {nullptr, 0, 0, 0, interleaved_ ? frame_.pixel_stride : 3, 1, frame_.colour};
  }

  // Takes `count` pixels from the shift's fraction right of and below (x, y).
  void read(int x, int y, int count, Line& line) const {
    const int channels = frame_.colour ? 3 : 1;
    if (interleaved_) {
      const auto bytes = static_cast<int>((count - 1) * frame_.pixel_stride + channels);
      return blend_bytes(frame_.at(x, y), frame_.pixel_stride, frame_.row_stride, weights_, bytes,
                         line.data());
    }
    for (int pixel = 0; pixel < count; ++pixel) {
      for (int channel = 0; channel < channels; ++channel) {
        line[3 * pixel + channel] =
            blend(frame_.channel(channel).at(x + pixel, y), frame_.pixel_stride, frame_.row_stride, weights_);
      }
    }
  }

 private:
  ImageView frame_;
  bool interleaved_;  // whole rows can be blended byte by byte
  Weights weights_{};
};

// Cells are too coarse to be shifted themselves, so the rows that they are made from are.
void shrink_shifted(const ImageView& frame, const Grid& grid, const Rect& cells, Bytes& luma) {
  const auto right = static_cast<int>(std::floor(frame.shift_x));
  const auto down = static_cast<int>(std::floor(frame.shift_y));
  const int step = grid.step;
  const Rect inside = Rect{(step - 1 - right) / step, (step - 1 - down) / step,
                           (frame.width - right - 1) / step, (frame.height - down - 1) / step}
                          .within(cells);
  const Interpolator interpolator(frame);
  const int chunk = std::min(kChunk, Interpolator::kMostPixels / step);
  const bool two_rows = lower_row(step) != upper_row(step);
  Interpolator::Line upper{};
  Interpolator::Line lower{};
  for (int y = inside.top; y < inside.bottom; ++y) {
    for (int x = inside.left; x < inside.right; x += chunk) {
      const int count = std::min(chunk, inside.right - x);
      for (int row = upper_row(step); row <= lower_row(step) + 1 && y + 1 < inside.bottom; ++row)
        prefetch(frame.at(x * step + right, (y + 1) * step + down + row), step * frame.pixel_stride, count);
      interpolator.read(x * step + right, y * step + down + upper_row(step), count * step, upper);
      if (two_rows)
        interpolator.read(x * step + right, y * step + down + lower_row(step), count * step, lower);
      mix_cells(interpolator.layout(), step, upper.data(), (two_rows ? lower : upper).data(), count, false,
                &luma[grid.index(x, y)]);
    }
  }
}

}  // namespace

void shrink_frame(ImageView frame, const Grid& grid, const Rect& cells, Bytes& luma) {
  if (frame.colour && frame.channel_stride < 0) {  // the channels' order does not matter
    frame.data += 2 * frame.channel_stride;
    frame.channel_stride = -frame.channel_stride;
  }
  (frame.shift_x == 0 && frame.shift_y == 0 ? shrink_steady : shrink_shifted)(
      frame, grid, cells.within(grid.bounds()), luma);
}

}  // namespace harec
