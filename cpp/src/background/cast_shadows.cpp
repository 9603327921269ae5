#include "background/cast_shadows.hpp"

#include <cstdlib>

namespace harec {
namespace {

constexpr int kLeastHeight = 16;        // cells; a smaller blob has too few at its feet to judge
constexpr float kFeet = 0.3F;           // of a blob's height
constexpr float kLeastReach = 0.2F;     // of its height too; a foot sticks out less
constexpr float kMostBodyWidth = 0.7F;  // of its height; beside someone who is down, a limb lies flat too
// The light that a shadow leaves. One that was in the first frame leaves a patch that is as much brighter.
constexpr int kDarkestPercent = 35;
constexpr float kLeastRelit = 0.8F;  // of a wing's cells, which may hold a foot as well
constexpr float kLeastEven = 0.7F;   // of those

int top_of_feet(const Rect& blob) {
  return blob.bottom - static_cast<int>(kFeet * static_cast<float>(blob.height()));
}

}  // namespace

bool ShadowTrimmer::Wing::shadow() const {
  return ratio(relit, cells) >= kLeastRelit && ratio(even, relit) >= kLeastEven;
}

void ShadowTrimmer::reset(const Grid& grid) {
  grid_ = grid;
  finder_.reset(grid);
  figures_.reserve(finder_.blobs().capacity());
}

// Calls visit(wing, first cell, end cell) for each stretch of a row in a wing that is long enough.
template <typename Visit>
void ShadowTrimmer::for_each_wing_run(Visit visit) {
  for (const Run& run : finder_.runs()) {
    const Rect& blob = finder_.blobs()[run.blob].rect;
    auto& [body, wings] = figures_[run.blob];
    const bool feet_in_view = blob.bottom < grid_.height;
    if (!feet_in_view || blob.height() < kLeastHeight || run.y < body.bottom ||
        ratio(body.width(), blob.height()) > kMostBodyWidth)
      continue;
    const int row = grid_.index(0, run.y);
    if (ratio(body.left - blob.left, blob.height()) >= kLeastReach)
      visit(wings[0], row + run.left, row + std::min(run.right, body.left));
    if (ratio(blob.right - body.right, blob.height()) >= kLeastReach)
      visit(wings[1], row + std::max(run.left, body.right), row + run.right);
  }
}

void ShadowTrimmer::trim(const Bytes& image, const Background& background, Bytes& mask, Bytes& changed) {
  finder_.find(mask);
  figures_.assign(finder_.blobs().size(), {});
  for (const Run& run : finder_.runs()) {
    Rect& body = figures_[run.blob].body;
    if (run.y < top_of_feet(finder_.blobs()[run.blob].rect)) body = body.joined(run.rect());
  }
  const Bytes& floor = background.expected();
  const Bytes& tolerance = background.tolerance();
  const auto relit = [&](int cell) {
    return 100 * image[cell] >= kDarkestPercent * floor[cell] &&
           100 * floor[cell] >= kDarkestPercent * image[cell];
  };
  for_each_wing_run([&](Wing& wing, int first, int end) {
    for (int cell = first; cell < end; ++cell) {
      ++wing.cells;
      if (!relit(cell)) continue;
      ++wing.relit;
      const int unevenness = std::abs(image[cell] * floor[cell - 1] - image[cell - 1] * floor[cell]);
      wing.even += 2 * unevenness <= tolerance[cell] * floor[cell] ? 1 : 0;
    }
  });
  for_each_wing_run([&](const Wing& wing, int first, int end) {
    if (!wing.shadow()) return;
    for (int cell = first; cell < end; ++cell) {
      if (!relit(cell)) continue;
      mask[cell] = 0;
      if (image[cell] < floor[cell]) changed[cell] = kCastShadow;
    }
  });
}

}  // namespace harec
