#include "features/papers/silhouette_regions.hpp"

#include <cstring>

namespace harec {
namespace {

// The first column from `x` on that is set (or clear), or the width. Packed rows go eight at a time.
template <bool kSet>
int next_column(const ImageView& mask, int row, int x) {
  const std::uint8_t* pixels = mask.at(0, row);
  if (mask.pixel_stride == 1) {
    for (; x + 8 <= mask.width; x += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, pixels + x, sizeof word);
      const bool has_zero_byte = ((word - 0x0101010101010101U) & ~word & 0x8080808080808080U) != 0;
      if (kSet ? word != 0 : has_zero_byte) break;
    }
  }
  while (x < mask.width && (pixels[x * mask.pixel_stride] != 0) != kSet) ++x;
  return x;
}

}  // namespace

void SilhouetteRegions::add_row(const ImageView& silhouette, int row) {
  for (int x = next_column<true>(silhouette, row, 0); x < silhouette.width;) {
    const int end = next_column<false>(silhouette, row, x);
    runs_.push_back({row, x, end});
    x = next_column<true>(silhouette, row, end);
  }
}

void SilhouetteRegions::find(const ImageView& silhouette) {
  runs_.clear();
  for (int row = 0; row < silhouette.height; ++row) add_row(silhouette, row);
  areas_.reserve(runs_.capacity());  // grows only when the runs do
  areas_.assign(label_runs(runs_), 0);
  total_area_ = 0;
  for (const Run& run : runs_) {
    areas_[run.blob] += run.length();
    total_area_ += run.length();
  }
}

}  // namespace harec
