#include "harec/morphology.hpp"

#include "harec/blobs.hpp"
#include "harec/bytes.hpp"
#include "harec/simd.hpp"

namespace harec {
namespace {

template <typename Combine>
[[gnu::always_inline]] inline Byte around(const Byte* cell, int stride, Combine combine) {
  const auto row = [&](const Byte* middle) { return combine(combine(middle[-1], middle[0]), middle[1]); };
  return combine(combine(row(cell - stride), row(cell)), row(cell + stride));
}

HAREC_KERNEL void crowded(const Byte* mask, const Byte* crowd, int count, int stride, Byte needed,
                          Byte* __restrict out) {
  for (int i = 0; i < count; ++i) {
    // Each 255 is -1 as a byte.
    const Byte neighbours = -around(crowd + i, stride, [](Byte a, Byte b) -> Byte { return a + b; });
    out[i] = mask[i] & flag(neighbours >= needed);
  }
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

}  // namespace

void keep_crowded(const Grid& grid, const Bytes& mask, const Bytes& crowd, int needed, Bytes& out) {
  crowded(mask.data(), crowd.data(), grid.span(), grid.stride, to_byte(needed), out.data());
}

void fill_between(const Grid& grid, const Bytes& bridge, Bytes& mask, Bytes& scratch) {
  const int count = grid.span();
  Bytes up;
  up.reset(grid);
  scratch.reset(grid);
  for (int i = 0; i < count; ++i)
    scratch[i] = mask[i] | (bridge[i] & (i < grid.stride ? 255 : scratch[i - grid.stride]));
  for (int i = count - 1; i >= 0; --i) {
    up[i] = mask[i] | (bridge[i] & (i >= count - grid.stride ? 255 : up[i + grid.stride]));
    scratch[i] &= up[i];
  }
  const int mode = 1;
  for (int y = 0; y < grid.height; ++y) {
    Byte* row = &mask[grid.index(0, y)];
    const Byte* crossing = bridge.data() + grid.index(0, y);
    int last_right = -1;
    for_each_run(row, grid.width, [&](int left, int right) {
      if (last_right >= 0 && std::memchr(crossing + last_right, 0, left - last_right) == nullptr) {
        for (int x = last_right; x < left; ++x) row[x] = mode ? scratch[grid.index(x, y)] : 255;
      }
      last_right = right;
    });
  }
  scratch.reset(grid);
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
