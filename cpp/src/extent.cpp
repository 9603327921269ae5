#include "harec/extent.hpp"

#include <array>

#include "harec/body.hpp"
#include "harec/ghosts.hpp"

namespace harec {
namespace {

constexpr int kMaxExtent = 256;  // cells
using Profile = std::array<int, kMaxExtent>;

// How many entries from `first` on, in steps of `step`, add up to the highest total above `needed`.
int best_cut(const Profile& votes, int first, int step, int count, int needed) {
  int cut = 0;
  for (int taken = 1, total = 0; taken <= count; ++taken) {
    total += votes[first + (taken - 1) * step];
    if (total <= needed) continue;
    needed = total;
    cut = taken;
  }
  return cut;
}

}  // namespace

Rect without_ghost(const Rect& rect, int person, const Parts& parts, const Evidence& evidence) {
  if (rect.empty() || rect.longer_side() > kMaxExtent) return rect;
  Profile columns{};
  Profile rows{};
  const Bytes& expected = evidence.background.expected();
  parts.for_each_run_of(person, evidence.finder, [&](const Run& run) {
    const auto look = [&](int x, int outwards) {
      if (x + 2 * outwards < 0 || x + 2 * outwards >= evidence.grid.width) return;
      const int cell = evidence.grid.index(x, run.y);
      const Outline outline = outline_between(run.length() > 1 ? cell - outwards : cell, cell + 2 * outwards,
                                              evidence.luma, expected);
      const int vote = outline == Outline::ghost ? 2 : outline == Outline::real ? -4 : 0;
      columns[x - rect.left] += vote;
      rows[run.y - rect.top] += vote;
    };
    look(run.left, -1);
    look(run.right - 1, 1);
  });
  const int width = rect.width();
  const int height = rect.height();
  const auto sideways = static_cast<int>(0.6F * static_cast<float>(height)) + 4;
  const auto downwards = static_cast<int>(0.3F * static_cast<float>(height)) + 4;
  const Rect cut{rect.left + best_cut(columns, 0, 1, 2 * width / 3, sideways),
                 rect.top + best_cut(rows, 0, 1, 3 * height / 4, downwards),
                 rect.right - best_cut(columns, width - 1, -1, 2 * width / 3, sideways), rect.bottom};
  return 4 * cut.width() < width ? rect : cut;
}

// Follows the two sides of the body downwards: an edge that gets lighter and one that gets darker, each
// shifting by at most a cell a row. Rows with no edge use up a small allowance.
Rect find_unmoved_body(const Rect& rect, const Rect& swept, const Evidence& evidence) {
  const Grid& grid = evidence.grid;
  const int size = swept.longer_side();
  const int margin = static_cast<int>(0.35F * static_cast<float>(size));
  const Rect area = Rect{rect.left - margin, rect.bottom, rect.right + margin,
                         rect.top + static_cast<int>(3.5F * static_cast<float>(swept.width()))}
                        .within(grid.bounds().grown(-1));
  if (area.empty() || area.width() + 2 > kMaxExtent) return {};
  const int allowance = 2 + static_cast<int>(0.06F * static_cast<float>(size));
  const int strong = 22;
  std::array<Profile, 2> credit{};
  for (Profile& side : credit) std::fill_n(side.begin() + 1, area.width(), allowance);
  int feet = rect.bottom;
  std::array<int, 2> sides{};
  for (int y = area.top; y < area.bottom; ++y) {
    const Byte* row = evidence.luma.data() + grid.index(area.left - 1, y);
    const Byte* taken = evidence.foreground.mask().data() + grid.index(area.left - 1, y);
    int weakest = allowance;
    std::array<int, 2> nearest{};
    for (int side = 0; side < 2; ++side) {
      const Profile above = credit[side];
      int best = 0;
      for (int x = 1; x <= area.width(); ++x) {
        const int slope = (row[x + 1] - row[x - 1]) * (side == 0 ? 1 : -1);
        const int inherited = std::max({above[x - 1], above[x], above[x + 1]});
        const bool edge =
            (taken[x - 1] | taken[x + 1]) == 0 && slope > 3 + strong * (row[x + 1] + row[x - 1]) / 200;
        credit[side][x] = inherited == 0 ? 0
                          : edge         ? std::min(inherited + 1, allowance)
                                         : std::max(above[x] - 1, 0);
        const bool nearer = std::abs(2 * x - area.width()) < std::abs(2 * nearest[side] - area.width());
        if (credit[side][x] > best || (credit[side][x] == best && nearer)) nearest[side] = x;
        best = std::max(best, credit[side][x]);
      }
      weakest = std::min(weakest, best);
    }
    if (weakest == 0) break;
    const float across = ratio(std::abs(nearest[0] - nearest[1]), size);
    if (weakest < allowance || across > 0.6F) continue;
    feet = y + 1;
    sides = nearest;
  }
  if (ratio(feet - rect.bottom, size) <= 0.4F) return {};
  return {area.left - 1 + std::min(sides[0], sides[1]), rect.bottom, area.left + std::max(sides[0], sides[1]),
          feet};
}

}  // namespace harec
