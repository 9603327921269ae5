#include "tracking/box_correction.hpp"

#include <array>

#include "background/ghosts.hpp"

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

// Follows one side of a body downwards: an edge that shifts by at most a cell a row. Each column has a
// credit, which rows with no edge use up.
class SideTracer {
 public:
  // `sign` is 1 for an edge that is lighter on its right, and -1 for one that is darker.
  SideTracer(int sign, int width, int allowance) : sign_(sign), width_(width), allowance_(allowance) {
    std::fill_n(credit_.begin() + 1, width, allowance);
  }

  // Returns the best credit left. Edges of `taken` cells are somebody else's.
  int advance(const Byte* luma, const Byte* taken) {
    const auto above = credit_;
    std::int16_t best = 0;
    for (int x = 0; x < width_; ++x) {
      const int slope = (luma[x + 1] - luma[x - 1]) * sign_;
      const bool edge =
          ((taken[x - 1] | taken[x + 1]) == 0) & (100 * (slope - 3) > 11 * (luma[x + 1] + luma[x - 1]));
      const int inherited = std::max(std::max(above[x], above[x + 1]), above[x + 2]);
      const int earned = inherited == 0 ? 0 : std::min(inherited + 1, allowance_);
      credit_[x + 1] = static_cast<std::int16_t>(edge ? earned : std::max(above[x + 1] - 1, 0));
      best = std::max(best, credit_[x + 1]);
    }
    return best;
  }

  // Of the columns with full credit, the one nearest the middle.
  int column() const {
    const auto off_centre = [this](int x) { return std::abs(2 * x + 2 - width_); };
    int nearest = -width_;
    for (int x = 0; x < width_; ++x) {
      if (credit_[x + 1] == allowance_ && off_centre(x) < off_centre(nearest)) nearest = x;
    }
    return nearest;
  }

 private:
  int sign_;
  int width_;
  int allowance_;
  std::array<std::int16_t, kMaxExtent + 2> credit_{};  // with an empty column at each end
};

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

Rect find_unmoved_body(const Rect& rect, const Rect& swept, const Evidence& evidence) {
  const Grid& grid = evidence.grid;
  const int size = swept.longer_side();
  const int margin = 35 * size / 100;
  const int lowest_feet = rect.top + 7 * swept.width() / 2;
  const Rect area =
      Rect{rect.left - margin, rect.bottom, rect.right + margin, lowest_feet}.within(grid.bounds().grown(-1));
  const int shortest = 2 * size / 5 + 1;
  if (area.empty() || area.bottom - rect.bottom < shortest || area.width() > kMaxExtent) return {};
  const int allowance = 2 + 6 * size / 100;
  SideTracer lighter(1, area.width(), allowance);
  SideTracer darker(-1, area.width(), allowance);
  Rect body;
  for (int y = area.top; y < area.bottom; ++y) {
    const Byte* luma = evidence.luma.data() + grid.index(area.left, y);
    const Byte* taken = evidence.foreground.mask().data() + grid.index(area.left, y);
    const int weakest = std::min(lighter.advance(luma, taken), darker.advance(luma, taken));
    if (weakest == 0) break;
    if (weakest < allowance) continue;
    const int left = std::min(lighter.column(), darker.column());
    const int right = std::max(lighter.column(), darker.column());
    if (5 * (right - left) <= 3 * size) body = {area.left + left, rect.bottom, area.left + right + 1, y + 1};
  }
  return body.height() >= shortest ? body : Rect{};
}

}  // namespace harec
