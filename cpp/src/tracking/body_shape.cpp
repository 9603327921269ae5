#include "tracking/body_shape.hpp"

#include <array>
#include <numeric>

namespace harec {
namespace {

constexpr float kUpright = 1.5F;  // height over width
constexpr float kFigureHeight = 0.7F;
constexpr float kBesideColumns = 0.3F;

// Two pieces of one body. Gaps are in sizes of the larger, and joint sides in widths of the wider.
constexpr float kFragment = 0.2F;  // of the larger's area
constexpr float kFragmentGap = 0.18F;
constexpr float kUprightsWidth = 1.3F;
constexpr float kUprightsHeight = 4;
constexpr float kUprightsGap = 0.3F;
constexpr float kStackedColumns = 0.3F;
constexpr float kStackedGap = 0.8F;  // a table may hide the middle
constexpr float kStackedHeight = 4.5F;
constexpr float kBesideGap = 0.15F;

// A limb's reach sideways is the more of these: in its sizes, and in heights of the picture.
constexpr float kReach = 0.9F;
constexpr float kLeastReach = 0.15F;
constexpr float kUpwardReach = 1.6F;  // times that

// Two figures abreast.
constexpr float kSlimmestPair = 0.45F;  // width over height
constexpr float kWidestPair = 1.4F;
constexpr float kWaist = 0.75F;  // of the lower of the columns on its two sides
constexpr float kColumn = 0.6F;  // of the blob's height, like the next two
constexpr float kNeck = 0.05F;
constexpr float kShorterFigure = 0.75F;

}  // namespace

bool upright(const Rect& rect) { return ratio(rect.height(), rect.width()) > kUpright; }

bool figure_beside(const Rect& body, const Rect& piece) {
  return body.height() > body.width() && piece.height() > piece.width() &&
         ratio(piece.height(), body.height()) > kFigureHeight && body.shared_columns(piece) < kBesideColumns;
}

bool one_body(const Blob& a, const Blob& b) {
  const Blob& large = a.area >= b.area ? a : b;
  const Blob& small = a.area >= b.area ? b : a;
  const Rect both = a.rect.joined(b.rect);
  const int size = large.rect.longer_side();
  const bool fragment = ratio(small.area, large.area) < kFragment;
  if (fragment) return ratio(a.rect.gap(b.rect), size) < kFragmentGap;
  const int widest = std::max(a.rect.width(), b.rect.width());
  if (upright(a.rect) && upright(b.rect)) {  // each could be a person
    return ratio(both.width(), widest) < kUprightsWidth && ratio(both.height(), widest) < kUprightsHeight &&
           ratio(a.rect.gap_y(b.rect), size) < kUprightsGap;
  }
  const bool stacked = a.rect.shared_columns(b.rect) > kStackedColumns;
  if (stacked)
    return ratio(a.rect.gap_y(b.rect), size) < kStackedGap && ratio(both.height(), widest) < kStackedHeight;
  return ratio(a.rect.gap(b.rect), size) < kBesideGap;
}

bool within_reach(const Rect& a, const Rect& b, const Grid& grid, float slack) {
  const float reach = std::max(kReach * static_cast<float>(std::max(a.longer_side(), b.longer_side())),
                               kLeastReach * static_cast<float>(grid.height));
  return static_cast<float>(a.gap_x(b)) < slack * reach &&
         static_cast<float>(a.gap_y(b)) < kUpwardReach * slack * reach;
}

// Two tall columns of cells with a waist between them, and a dip between their heads.
bool two_abreast(const BlobFinder& finder, int blob, Rect& left, Rect& right) {
  constexpr int kMaxWidth = 128;
  const Rect rect = finder.blobs()[blob].rect;
  const float aspect = ratio(rect.width(), rect.height());
  if (aspect < kSlimmestPair || aspect > kWidestPair || rect.width() > kMaxWidth) return false;
  std::array<int, kMaxWidth> columns{};
  std::array<int, kMaxWidth> tops{};
  for (const Run& run : finder.runs()) {
    if (run.blob != blob) continue;
    for (int x = run.left - rect.left; x < run.right - rect.left; ++x) {
      if (columns[x]++ == 0) tops[x] = run.y;
    }
  }
  int waist = 0;
  float deepest = kWaist;
  std::array<int, kMaxWidth> left_peaks{};
  std::array<int, kMaxWidth> right_peaks{};
  const auto taller = [](int a, int b) { return std::max(a, b); };
  std::partial_sum(columns.begin(), columns.end(), left_peaks.begin(), taller);
  std::partial_sum(columns.rbegin(), columns.rend(), right_peaks.rbegin(), taller);
  for (int x = rect.width() / 4; x < rect.width() - rect.width() / 4; ++x) {
    const int peak = std::min(left_peaks[x], right_peaks[x]);
    if (ratio(peak, rect.height()) < kColumn || ratio(columns[x], peak) >= deepest) continue;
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
  return upright(left) && upright(right) && ratio(neck, rect.height()) > kNeck &&
         ratio(std::min(left.height(), right.height()), rect.height()) > kShorterFigure;
}

}  // namespace harec
