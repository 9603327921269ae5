#include "tracking/body_shape.hpp"

#include <array>
#include <numeric>

namespace harec {

bool upright(const Rect& rect) { return ratio(rect.height(), rect.width()) > 1.5F; }

bool one_body(const Blob& a, const Blob& b) {
  const Blob& large = a.area >= b.area ? a : b;
  const Blob& small = a.area >= b.area ? b : a;
  const Rect both = a.rect.joined(b.rect);
  const int size = large.rect.longer_side();
  const bool fragment = ratio(small.area, large.area) < 0.2F;
  if (fragment) return ratio(a.rect.gap(b.rect), size) < 0.18F;
  const int widest = std::max(a.rect.width(), b.rect.width());
  if (upright(a.rect) && upright(b.rect)) {  // each could be a person
    return ratio(both.width(), widest) < 1.3F && ratio(both.height(), widest) < 4.0F &&
           ratio(a.rect.gap_y(b.rect), size) < 0.3F;
  }
  const bool stacked = a.rect.shared_columns(b.rect) > 0.3F;
  if (stacked) return ratio(a.rect.gap_y(b.rect), size) < 0.8F && ratio(both.height(), widest) < 4.5F;
  return ratio(a.rect.gap(b.rect), size) < 0.15F;
}

bool within_reach(const Rect& a, const Rect& b, const Grid& grid, float slack) {
  const float reach = std::max(0.9F * static_cast<float>(std::max(a.longer_side(), b.longer_side())),
                               0.15F * static_cast<float>(grid.height));
  return static_cast<float>(a.gap_x(b)) < slack * reach &&
         static_cast<float>(a.gap_y(b)) < 1.6F * slack * reach;
}

// Two tall columns of cells with a waist between them, and a dip between their heads.
bool two_abreast(const BlobFinder& finder, int blob, Rect& left, Rect& right) {
  constexpr int kMaxWidth = 128;
  const Rect rect = finder.blobs()[blob].rect;
  const float aspect = ratio(rect.width(), rect.height());
  if (aspect < 0.45F || aspect > 1.4F || rect.width() > kMaxWidth) return false;
  std::array<int, kMaxWidth> columns{};
  std::array<int, kMaxWidth> tops{};
  for (const Run& run : finder.runs()) {
    if (run.blob != blob) continue;
    for (int x = run.left - rect.left; x < run.right - rect.left; ++x) {
      if (columns[x]++ == 0) tops[x] = run.y;
    }
  }
  int waist = 0;
  float deepest = 0.75F;
  std::array<int, kMaxWidth> left_peaks{};
  std::array<int, kMaxWidth> right_peaks{};
  const auto taller = [](int a, int b) { return std::max(a, b); };
  std::partial_sum(columns.begin(), columns.end(), left_peaks.begin(), taller);
  std::partial_sum(columns.rbegin(), columns.rend(), right_peaks.rbegin(), taller);
  for (int x = rect.width() / 4; x < rect.width() - rect.width() / 4; ++x) {
    const int peak = std::min(left_peaks[x], right_peaks[x]);
    if (ratio(peak, rect.height()) < 0.6F || ratio(columns[x], peak) >= deepest) continue;
    deepest = ratio(columns[x], peak);
    waist = rect.left + x;
  }
  if (waist == 0) return false;
  left = right = {};
  for (const Run& run : finder.runs()) {
    if (run.blob != blob) continue;
    left = left.joined(run.rect().within({rect.left, rect.top, waist + 1, rect.bottom}));
    right = right.joined(run.rect().within({waist, rect.top, rect.right, rect.bottom}));
  }
  const int neck = tops[waist - rect.left] - std::max(left.top, right.top);
  return upright(left) && upright(right) && ratio(neck, rect.height()) > 0.05F &&
         ratio(std::min(left.height(), right.height()), rect.height()) > 0.75F;
}

}  // namespace harec
