#include "features/papers/silhouette_regions.hpp"

#include <algorithm>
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
    leaders_.push_back(static_cast<int>(runs_.size()));
    runs_.push_back({row, x, end});
    x = next_column<true>(silhouette, row, end);
  }
}

int SilhouetteRegions::leader_of(int run) {
  while (leaders_[run] != run) run = leaders_[run] = leaders_[leaders_[run]];
  return run;
}

void SilhouetteRegions::find(const ImageView& silhouette) {
  runs_.clear();
  leaders_.clear();
  int above = 0;
  for (int row = 0; row < silhouette.height; ++row) {
    const int first = static_cast<int>(runs_.size());
    add_row(silhouette, row);
    for (int run = first; above < first && run < static_cast<int>(runs_.size());) {
      if (runs_[above].begin <= runs_[run].end && runs_[run].begin <= runs_[above].end) {
        const int upper = leader_of(above);
        const int lower = leader_of(run);
        leaders_[std::max(upper, lower)] = std::min(upper, lower);
      }
      ++(runs_[above].end < runs_[run].end ? above : run);
    }
    above = first;
  }
  areas_.assign(runs_.size(), 0);
  total_area_ = 0;
  for (int run = 0; run < static_cast<int>(runs_.size()); ++run) {
    leaders_[run] = leader_of(run);
    areas_[leaders_[run]] += runs_[run].length();
    total_area_ += runs_[run].length();
  }
}

}  // namespace harec
