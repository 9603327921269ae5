#include "tracking/screens.hpp"

#include <array>
#include <utility>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr float kNarrowest = 1.2F;  // width over height: 4:3 to 21:9, seen a little from the side
constexpr float kWidest = 2.4F;
constexpr float kLargest = 0.25F;  // of the picture; a room's far wall is a rectangle too
constexpr int kLowest = 12;        // cells
constexpr int kSlack = 2;          // cells by which foreground may spill over a screen's edge

constexpr float kCutShare = 0.6F;  // of a screen, which changes from one look to the next
constexpr float kShortestShotS = 0.5F;
constexpr float kSamePlace = 0.8F;  // intersection over union
constexpr int kCutsNeeded = 2;

constexpr int kEdgeLevels = 4;
constexpr float kSideShare = 0.4F;    // of each side, which must show: parts of a picture match the wall
constexpr float kFrameShare = 0.74F;  // of all four
constexpr float kOvershoot = 0.5F;
constexpr int kLinesASide = 6;

bool screen_shaped(const Rect& rect, const Grid& grid) {
  const float aspect = ratio(rect.width(), rect.height());
  return aspect >= kNarrowest && aspect <= kWidest && rect.height() >= kLowest &&
         ratio(rect.area(), grid.cells()) <= kLargest;
}

// The rows of a picture, or its columns.
struct Lines {
  const Bytes& luma;
  int across;  // the step from one line to the next
  int along;
  int count;

  // The share of cells from `first` to `last` where an edge runs between this line and the one before it.
  float edge_share(int line, int first, int last) const {
    int edges = 0;
    for (int cell = line * across + first * along; cell < line * across + last * along; cell += along) {
      const int step = distance(luma[cell], luma[cell - across]);
      const int beside = std::min(distance(luma[cell + across], luma[cell]),
                                  distance(luma[cell - across], luma[cell - 2 * across]));
      edges += step > kEdgeLevels + 2 * beside ? 1 : 0;
    }
    return ratio(edges, last - first);
  }
};

struct Side {
  float share = 0;
  int line = 0;
};
using Sides = std::array<Side, kLinesASide>;

// The clearest edges from line `from` up to `to`.
Sides clearest(const Lines& lines, int from, int to, int first, int last) {
  Sides sides{};
  for (int line = std::max(from, 2); line <= std::min(to, lines.count - 2); ++line) {
    Side side{lines.edge_share(line, first, last), line};
    for (Side& kept : sides) {
      if (side.share > kept.share) std::swap(side, kept);
    }
  }
  return sides;
}

// How much of the rectangle's outline is an edge; 0 if too little of any one side is.
float framing(const Rect& rect, const Lines& rows, const Lines& columns) {
  float total = 0;
  for (int side = 0; side < 4; ++side) {
    const float share = side < 2
                            ? rows.edge_share(side == 0 ? rect.top : rect.bottom, rect.left, rect.right)
                            : columns.edge_share(side == 2 ? rect.left : rect.right, rect.top, rect.bottom);
    if (share < kSideShare) return 0;
    total += share;
  }
  return total / 4;
}

// How much of its sides' continuations past the corners is an edge, as among tiles, shelves or panels.
float overshoot(const Rect& rect, const Lines& rows, const Lines& columns) {
  const int reach = rect.height() / 4;
  const auto beyond = [reach](const Lines& lines, int line, int first, int last, int length) {
    return lines.edge_share(line, std::max(first - reach, 0), first) +
           lines.edge_share(line, last, std::min(last + reach, length));
  };
  return (beyond(rows, rect.top, rect.left, rect.right, columns.count) +
          beyond(rows, rect.bottom, rect.left, rect.right, columns.count) +
          beyond(columns, rect.left, rect.top, rect.bottom, rows.count) +
          beyond(columns, rect.right, rect.top, rect.bottom, rows.count)) /
         8;
}

}  // namespace

void Screens::reset() {
  screens_.clear();
  cuts_ = 0;
}

void Screens::warp(const Warp& warp) {
  for (Rect& screen : screens_) screen = Rect::nearest(warp.apply(screen.box()));
}

void Screens::add(const Rect& screen) {
  if (!around(screen).empty()) return;
  screens_.push_back(screen);
  if (screens_.size() > kMax) screens_.erase(screens_.begin());
}

Rect Screens::around(const Rect& range) const {
  for (const Rect& screen : screens_) {
    if (screen.grown(kSlack).within(range).area() == range.area()) return screen;
  }
  return {};
}

void Screens::watch_for_cuts(const Parts& parts, const Grid& grid, float elapsed) {
  since_cut_s_ += elapsed;
  for (const Part& part : parts) {
    if (ratio(part.moving, part.rect.area()) < kCutShare || !screen_shaped(part.rect, grid)) continue;
    const bool same =
        ratio(part.rect.within(last_cut_).area(), part.rect.joined(last_cut_).area()) > kSamePlace;
    cuts_ = same ? cuts_ + (since_cut_s_ > kShortestShotS ? 1 : 0) : 1;
    if (cuts_ >= kCutsNeeded) add(part.rect.joined(last_cut_));
    last_cut_ = part.rect;
    since_cut_s_ = 0;
    return;
  }
}

void Screens::look_for_frame(const Rect& figure, const Bytes& luma, const Grid& grid) {
  const Rect inner = figure.within(grid.bounds());
  if (inner.empty() || ratio(inner.area(), grid.cells()) > kLargest || !around(inner).empty()) return;
  const Rect span = inner.grown(inner.longer_side() / 4).within(grid.bounds());
  const Lines rows{luma, grid.stride, 1, grid.height};
  const Lines columns{luma, 1, grid.stride, grid.width};
  const Sides tops = clearest(rows, 0, inner.top + kSlack, span.left, span.right);
  const Sides bottoms = clearest(rows, inner.bottom - kSlack, grid.height, span.left, span.right);
  const Sides lefts = clearest(columns, 0, inner.left + kSlack, span.top, span.bottom);
  const Sides rights = clearest(columns, inner.right - kSlack, grid.width, span.top, span.bottom);
  Rect best;
  float best_share = kFrameShare;
  for (int choice = 0; choice < kLinesASide * kLinesASide * kLinesASide * kLinesASide; ++choice) {
    int digits = choice;
    const auto pick = [&](const Sides& sides) {
      return sides[std::exchange(digits, digits / kLinesASide) % kLinesASide].line;
    };
    const Rect rect{pick(lefts), pick(tops), pick(rights), pick(bottoms)};
    if (rect.left == 0 || rect.top == 0 || rect.empty() || !screen_shaped(rect, grid)) continue;
    const float share = framing(rect, rows, columns);
    if (share <= best_share || overshoot(rect, rows, columns) > kOvershoot) continue;
    best_share = share;
    best = rect;
  }
  if (!best.empty()) add(best);
}

}  // namespace harec
