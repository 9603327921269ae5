#include "background/disturbance.hpp"

#include <climits>
#include <cstdlib>
#include <utility>

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kMaxNudge = 6;       // cells
constexpr int kMostMismatch = 24;  // grey levels, so that a person cannot outweigh the room
constexpr int kNudgeRowStep = 7;
constexpr int kNudgeHandicap = 10;  // a shift must fit better than none by one part in this many

// Movement in less than one cell in so many is not surveyed, and does not stir a tile.
constexpr int kCellsPerMoved = 100;
constexpr int kTileCellsPerMoved = 25;
constexpr int kTileRowStep = 3;
constexpr float kQuietS = 0.3F;  // movement after this much rest is an outbreak
constexpr int kSuspectTiles = 20;
constexpr float kEverywhere = 0.75F;  // of the tiles
constexpr int kSurroundings = 3;      // cells round a person's box that show the new light
constexpr float kShakeS = 0.5F;       // how long a knocked camera may rest between swings

HAREC_KERNEL int count_moved(const Byte* stillness, int count) {
  std::uint16_t moved = 0;  // a plane has fewer than 65,536 cells
  for (int i = 0; i < count; ++i) moved += stillness[i] == 0 ? 1 : 0;
  return moved;
}

// Compares slopes rather than levels, so that a change of light does not pass for a shift.
HAREC_KERNEL int mismatch(const Byte* __restrict seen, const Byte* __restrict expected, int count,
                          int stride) {
  int total = 0;
  for (int i = 0; i < count; ++i) {
    const int here = seen[i] - expected[i];
    total += std::min(std::abs(seen[i + 1] - expected[i + 1] - here), kMostMismatch) +
             std::min(std::abs(seen[i + stride] - expected[i + stride] - here), kMostMismatch);
  }
  return total;
}

// The shift, of a few cells at most, that best lays `expected` over `seen`.
Warp find_nudge(const Grid& grid, const Bytes& seen, const Bytes& expected) {
  const Rect inner = grid.bounds().grown(-kMaxNudge - 1);
  Warp best;
  int least_cost = INT_MAX;
  for (int dy = -kMaxNudge; dy <= kMaxNudge; ++dy) {
    for (int dx = -kMaxNudge; dx <= kMaxNudge; ++dx) {
      int cost = 0;
      for (int y = inner.top; y < inner.bottom; y += kNudgeRowStep) {
        cost += mismatch(seen.data() + grid.index(inner.left + dx, y + dy),
                         expected.data() + grid.index(inner.left, y), inner.width(), grid.stride);
      }
      if (dx != 0 || dy != 0) cost += cost / kNudgeHandicap + std::abs(dx) + std::abs(dy);
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = {1, 1, static_cast<float>(dx), static_cast<float>(dy)};
    }
  }
  return best;
}

}  // namespace

DisturbanceWatch::TileCounts DisturbanceWatch::survey(const Grid& grid, const Bytes& stillness,
                                                      float elapsed) {
  for (float& busy : busy_s_) busy = std::max(busy - elapsed, 0.0F);
  TileCounts tiles;
  if (count_moved(stillness.data(), grid.span()) < grid.cells() / kCellsPerMoved) return tiles;
  for (int tile = 0; tile < kTiles; ++tile) {
    const int column = tile % kTilesASide;
    const int row = tile / kTilesASide;
    const Rect rect{column * grid.width / kTilesASide, row * grid.height / kTilesASide,
                    (column + 1) * grid.width / kTilesASide, (row + 1) * grid.height / kTilesASide};
    int moved = 0;
    for (int y = rect.top; y < rect.bottom; y += kTileRowStep) {
      const Byte* cells = stillness.data() + grid.index(rect.left, y);
      moved += static_cast<int>(std::count(cells, cells + rect.width(), 0));
    }
    if (kTileRowStep * moved <= rect.area() / kTileCellsPerMoved) continue;
    ++tiles.stirring;
    tiles.outbreaks += busy_s_[tile] == 0 ? 1 : 0;
    busy_s_[tile] = kQuietS;
  }
  return tiles;
}

Disturbance DisturbanceWatch::update(const Grid& grid, const Bytes& seen, const Bytes& expected,
                                     const Bytes& stillness, float elapsed) {
  shaken_s_ = std::max(shaken_s_ - elapsed, 0.0F);
  const bool suspected = std::exchange(suspected_, false);
  const TileCounts tiles = survey(grid, stillness, elapsed);
  const bool everywhere = ratio(suspected ? tiles.stirring : tiles.outbreaks, kTiles) >= kEverywhere;
  const bool suspect = !suspected && tiles.outbreaks >= kSuspectTiles;
  if (!everywhere && !suspect && steady()) return {};
  const Warp nudge = find_nudge(grid, seen, expected);
  if (everywhere || nudge.shift_x != 0 || nudge.shift_y != 0) {
    shaken_s_ = kShakeS;
    return {Verdict::disturbed, nudge};
  }
  if (!suspect) return {};
  suspected_ = true;
  return {Verdict::suspect, {}};
}

void restore_behind(const Rect& person, const Backdrop& old, const Warp& warp, const Grid& grid,
                    const Bytes& image, Background& background) {
  const Rect area = person.grown(kSurroundings).within(grid.bounds());
  const auto for_each_cell = [&](auto visit) {
    for (int y = area.top; y < area.bottom; ++y) {
      const auto old_y = static_cast<int>((static_cast<float>(y) + 0.5F - warp.shift_y) / warp.scale_y);
      for (int x = area.left; x < area.right; ++x) {
        const auto old_x = static_cast<int>((static_cast<float>(x) + 0.5F - warp.shift_x) / warp.scale_x);
        visit(grid.index(x, y), old.grid.index(std::clamp(old_x, 0, old.grid.width - 1),
                                               std::clamp(old_y, 0, old.grid.height - 1)));
      }
    }
  };
  int now = 1;
  int before = 1;
  for_each_cell([&](int cell, int old_cell) {
    if (old.hidden[old_cell] != 0) return;
    now += image[cell];
    before += old.expected[old_cell];
  });
  for_each_cell([&](int cell, int old_cell) {
    if (old.hidden[old_cell] == 0) return;
    background.assume(cell, old.expected[old_cell] * now / before);
  });
}

}  // namespace harec
