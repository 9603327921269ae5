// What the body network's judgement of a glimpse does to its track.
#include "tracking/tracker.hpp"

namespace harec {
namespace {

constexpr float kFound = 0.5F;     // the probability of a person, above which the network's box is of one
constexpr float kSameBody = 0.4F;  // the share of the smaller of two bodies that the other covers
constexpr float kStoppedS = 0.5F;  // of stillness before the foreground went
// Of stillness, before a clear glimpse settles someone. Later ones would be worth less: the network comes to
// doubt a figure that is frozen in mid-movement.
constexpr float kSettlingS = 0.15F;
constexpr float kFrameSearchS = 1;
constexpr float kOnScreen = 0.6F;  // of a body; with less, only a limb has moved in front of the screen

}  // namespace

void Tracker::check_screens(TrackState& track, const Bytes& luma, float elapsed) {
  track.unframed_s += elapsed;
  if (track.unframed_s >= kFrameSearchS && track.still_s < kFrameSearchS) {
    screens_.look_for_frame(track.range, luma, grid_);
    track.unframed_s = 0;
  }
  const Rect body = Rect::nearest(track.body.outline(track.box));
  const Rect screen = screens_.around(track.range);
  const bool pictured = !track.range.empty() && ratio(screen.within(body).area(), body.area()) > kOnScreen;
  track.screen = pictured ? screen : Rect{};
}

void Tracker::judge(std::int64_t id, const Judgement& judgement, const Bytes& luma, float elapsed) {
  const auto found =
      std::find_if(tracks_.begin(), tracks_.end(), [id](const TrackState& each) { return each.id == id; });
  if (found == tracks_.end()) return;
  TrackState& track = *found;
  if (track.stays_put()) return;  // nothing has changed but the network's memory, which drifts
  const Box extent = extent_of(track);
  const Box body = to_cells(judgement.body);
  track.body_trusted = track.shared_s == 0 || !track.whole();
  if (judgement.person > kFound) {
    track.body.see(body, extent);
  } else {
    track.body = {};
  }
  if (!people_only_) return;

  // A glimpse of a shadow or a sleeve also shows its owner, who must not be counted twice.
  const auto owns = [&](const TrackState& other) {
    const Box theirs = other.body.outline(extent_of(other));
    return other.person() && other.visible() && !other.obstructed() &&
           shared_area(body, theirs) > kSameBody * std::min(body.area(), theirs.area());
  };
  const bool known = track.personhood.confirmed();
  if (!known && std::any_of(tracks_.begin(), tracks_.end(), owns)) return;
  track.personhood.hear(judgement.person, judgement.standing, extent.height, elapsed);
  if (!track.personhood.confirmed()) return;
  check_screens(track, luma, elapsed);
  const bool in_sight = track.personhood.in_sight();
  // The network alone can keep someone who was not on their way anywhere. Someone who is in the background
  // cannot leave without showing, so for them it need only not object.
  const bool stopped = track.down() || track.still_s - track.unseen_s > kStoppedS;
  const bool kept = track.whole() ? in_sight && stopped && !track.at_side : track.personhood.undoubted();
  if (kept && !track.pictured() && !track.unverified) track.unsighted_s = 0;
  const bool settled =
      in_sight && track.person() && track.still_s > kSettlingS && (track.unseen_s == 0 || !track.whole());
  track.seen_still = settled ? track.rect() : Rect{};
  if (!known) drop_and_rank();
}

}  // namespace harec
