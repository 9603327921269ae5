#include "tracking/association.hpp"

namespace harec {
namespace {

// In body sizes: how far from its body a piece of a track may be. A young track's body may be only an arm.
constexpr float kDistinctGap = 0.35F;
constexpr float kYoungGap = 0.9F;

// Multiples of a limb's reach. Two arms may be far apart, a small piece must be close, and a held one may
// stray.
constexpr float kMinorReach = 0.5F;
constexpr float kHeldReach = 1.5F;

// Shares of a track's area.
constexpr float kLeastLimb = 0.03F;
constexpr float kLargestSpeck = 0.1F;
constexpr float kLeastReappearance = 0.25F;
// In a home's heights: how far from it a piece may be. A home may be one raised arm, so a piece that is level
// with it may be the other.
constexpr float kHomeGap = 0.1F;
constexpr float kOtherArmGap = 0.8F;
constexpr float kArmHeight = 0.75F;  // of the track's box

}  // namespace

bool near_home(const TrackState& track, const Rect& piece) {
  const Rect& home = track.home;
  const bool level = 2 * home.gap_y(piece) < -piece.height();
  const bool arm = static_cast<float>(home.height()) < kArmHeight * track.box.height;
  return ratio(home.gap(piece), home.height()) < (level && arm ? kOtherArmGap : kHomeGap);
}

bool foreign(const TrackState& track, const Rect& piece, const Grid& grid) {
  if (track.pictured()) return 2 * track.screen.within(piece).area() < piece.area();
  const Rect body = track.found_body();
  if (body.empty()) return false;
  const float gap = ratio(body.gap(piece), body.longer_side());
  if (!track.distinct()) return gap > kYoungGap;
  return gap > kDistinctGap || figure_beside(body, piece) || (grid.at_side(piece) && gap > 0);
}

bool reaches(const TrackState& track, const Rect& piece, float area, const Grid& grid) {
  if (track.confined()) return near_home(track, piece);
  return within_reach(track.core, piece, grid, area < kMinorShare * track.area ? kMinorReach : 1);
}

bool stays_with(const TrackState& track, const Blob& body, const Blob& piece, const Grid& grid) {
  if (foreign(track, piece.rect, grid)) return false;
  if (track.confined()) return near_home(track, piece.rect);
  return one_body(body, piece) || (!track.whole() && within_reach(track.core, piece.rect, grid, kHeldReach));
}

bool could_adopt(const TrackState& track, const Measurement& piece, const Grid& grid) {
  const auto area = static_cast<float>(piece.area);
  const bool coasts = track.seen.area == 0;
  if (!coasts && foreign(track, piece.rect, grid)) return false;
  if (track.confined()) return near_home(track, piece.rect);
  const bool reappears =
      2 * track.rect().gap(piece.rect) < track.rect().longer_side() && area > kLeastReappearance * track.area;
  const bool limb = track.departure.may_be_limbs() && area >= kLeastLimb * track.area &&
                    reaches(track, piece.rect, area, grid);
  return (coasts ? reappears : one_body(track.seen, piece)) || limb;
}

bool overshadows(const TrackState& track, const Measurement& piece, const Grid& grid) {
  const auto area = static_cast<float>(piece.area);
  return area < kLargestSpeck * track.area && reaches(track, piece.rect, area, grid);
}

}  // namespace harec
