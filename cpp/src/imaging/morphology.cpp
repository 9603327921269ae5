#include "imaging/morphology.hpp"

#include "imaging/blobs.hpp"
#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

template <typename Combine>
[[gnu::always_inline]] inline Byte around(const Byte* cell, int stride, Combine combine) {
  const auto row = [&](const Byte* middle) { return combine(combine(middle[-1], middle[0]), middle[1]); };
  return combine(combine(row(cell - stride), row(cell)), row(cell + stride));
}

HAREC_KERNEL bool crowded(const Byte* __restrict mask, int count, int stride, Byte needed,
                          Byte* __restrict out) {
  Byte any = 0;
  for (int i = 0; i < count; ++i) {
    // Each 255 is -1 as a byte.
    const Byte neighbours = -around(mask + i, stride, [](Byte a, Byte b) -> Byte { return a + b; });
    out[i] = mask[i] & flag(neighbours >= needed);
    any |= out[i];
  }
  return any != 0;
}

HAREC_KERNEL void dilate(const Byte* __restrict mask, int count, int stride, Byte* __restrict out) {
  for (int i = 0; i < count; ++i)
    out[i] = around(mask + i, stride, [](Byte a, Byte b) -> Byte { return a | b; });
}

HAREC_KERNEL void erode(const Byte* __restrict mask, const Byte* __restrict allowed, int count, int stride,
                        Byte* __restrict out) {
  for (int i = 0; i < count; ++i) {
    out[i] = allowed[i] & around(mask + i, stride, [](Byte a, Byte b) -> Byte { return a & b; });
  }
}

// Carries the mask down each column for as long as the bridge lasts, then keeps what is also reached from
// below.
HAREC_KERNEL void enclose_in_columns(const Byte* __restrict mask, const Byte* __restrict bridge, int rows,
                                     int stride, Byte* __restrict out) {
  const int last = (rows - 1) * stride;
  std::copy_n(bridge, stride, out);
  for (int row = stride; row <= last; row += stride) {
    for (int i = row; i < row + stride; ++i) out[i] = mask[i] | (bridge[i] & out[i - stride]);
  }
  for (int row = last - stride; row >= 0; row -= stride) {
    for (int i = row; i < row + stride; ++i) out[i] = mask[i] | (out[i] & out[i + stride]);
  }
}

}  // namespace

bool keep_crowded(const Grid& grid, const Bytes& mask, int needed, Bytes& out) {
  return crowded(mask.data(), grid.span(), grid.stride, to_byte(needed), out.data());
}

void fill_between(const Grid& grid, const Bytes& bridge, Bytes& mask, Bytes& scratch) {
  enclose_in_columns(mask.data(), bridge.data(), grid.height, grid.stride, scratch.data());
  for (int y = 0; y < grid.height; ++y) {
    Byte* row = &mask[grid.index(0, y)];
    const Byte* crossing = bridge.data() + grid.index(0, y);
    int last_right = -1;
    for_each_run(row, grid.width, [&](int left, int right) {
      if (last_right >= 0 && std::memchr(crossing + last_right, 0, left - last_right) == nullptr) {
        std::copy_n(&scratch[grid.index(last_right, y)], left - last_right, row + last_right);
      }
      last_right = right;
    });
  }
}

void close_gaps(const Grid& grid, const Bytes& mask, const Bytes& allowed, Bytes& scratch, Bytes& out) {
  // Dilating into the border keeps the cells at the picture's edge. The border is then cleared again.
  const int margin = grid.stride + 1;
  dilate(mask.data() - margin, grid.span() + 2 * margin, grid.stride, scratch.data() - margin);
  erode(scratch.data(), allowed.data(), grid.span(), grid.stride, out.data());
  std::fill_n(scratch.data() - margin, margin, 0);
  std::fill_n(scratch.data() + grid.span(), margin, 0);
}

}  // namespace harec
