#include "tracking/track_state.hpp"

#include <cmath>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

// Lifetimes: how long a track lasts with no evidence, or with no movement.
constexpr float kCandidateCoastS = 0.1F;
constexpr float kCandidateStillS = 0.4F;
constexpr float kReportedCoastS = 0.3F;  // after which it is kept but not reported
constexpr float kSightedCoastS = 0.5F;   // the same, from the last glimpse that showed it
constexpr float kShortestCoastS = 0.2F;  // plus twice the time that it has moved, up to one of these two:
constexpr float kPassingCoastS = 1;
constexpr float kStayingCoastS = 2;
constexpr float kUnconfirmedStillS = 5;
constexpr float kClearingS = 0.6F;    // a glimpse looks this far back
constexpr float kLongestCoverS = 20;  // after which someone hidden may have been helped up
constexpr float kTwitchS = 0.25F;     // of movement; less may have been noise

// The time apart from others that makes a track distinct.
constexpr float kFigureApartS = 0.1F;  // a confirmed person whose foreground is their whole height
constexpr float kOtherApartS = 1;
constexpr float kWholeHeight = 0.8F;

constexpr float kSceneryClutter = 0.2F;
constexpr float kLostClutter = 0.5F;
constexpr float kLongestClutterLagS = 3;
constexpr float kLeadBonus = 1.4F;         // the most prominent does not change on a near tie
constexpr float kAreaWeight = 0.125F;      // in prominence, against moving cells
constexpr float kTerritoryMargin = 0.25F;  // of a body's size, for a limb that the network missed
constexpr float kSettledS = 1;     // the age by which someone in view from the start has been made out
constexpr float kOriginS = 0.3F;   // what shows in this time counts as the first place
constexpr float kSameBox = 0.85F;  // intersection over union
constexpr float kTopSpeed = 3;     // sizes a second
constexpr float kTravellingSpeed = 0.25F;  // heights a second

// Lags. A box grows at once and shrinks slowly, so that swinging limbs do not shake it; more slowly still
// while it may hold only limbs.
constexpr float kGrowLagS = 0.03F;
constexpr float kMoveLagS = 0.02F;
constexpr float kNarrowLagS = 0.2F;
constexpr float kPartNarrowLagS = 0.7F;
constexpr float kLowerLagS = 0.08F;
constexpr float kPartLowerLagS = 0.15F;
constexpr float kAreaLagS = 0.2F;
constexpr float kActivityLagS = 0.7F;
constexpr float kVelocityLagS = 0.3F;
// In a shared blob.
constexpr float kNudgeLagS = 0.05F;
constexpr float kNudgeVelocityLagS = 0.4F;
constexpr float kSharedHeightLagS = 0.3F;
constexpr float kSharedWidthLagS = 1;

void follow_axis(float& start, float& length, float seen_start, float seen_length, float shrink_lag_s,
                 float elapsed) {
  const float resized =
      length + (seen_length - length) * approach(elapsed, seen_length > length ? kGrowLagS : shrink_lag_s);
  const float centre = start + length / 2;
  const float slack = std::abs(resized - seen_length) / 2;
  const float error = seen_start + seen_length / 2 - centre;
  const float within = std::clamp(error, -slack, slack);
  start = centre + (error - within) * approach(elapsed, kMoveLagS) +
          within * approach(elapsed, shrink_lag_s) - resized / 2;
  length = resized;
}

}  // namespace

TrackState TrackState::first_seen(const Measurement& measurement, const Grid& grid) {
  TrackState track;
  track.box = measurement.rect.box();
  track.core = track.last_seen = measurement.rect;
  track.seen = measurement;
  track.area = static_cast<float>(measurement.area);
  track.departure = {measurement.rect, grid.at_side(measurement.rect)};
  return track;
}

TrackState TrackState::unseen(const Rect& place) {
  TrackState track;
  track.stage = Stage::followed;
  track.box = place.box();
  track.core = track.last_seen = place;
  track.area = static_cast<float>(place.area()) / 2 + 1;  // a body fills about half of its box
  track.departure = {place, false};
  track.go_blind(0);
  return track;
}

bool TrackState::distinct() const {
  if (!person()) return whole() && separate_s > kOtherApartS;
  const bool figure = upright(core) && static_cast<float>(core.height()) > kWholeHeight * body.at(box).height;
  return separate_s > (whole() || figure ? kFigureApartS : kOtherApartS);
}

bool TrackState::anchored() const {
  if (!person() || age_s < kSettledS) return false;
  if (obstructed()) return true;
  return whole() ? down() && std::abs(velocity_x) < kTravellingSpeed * box.size() : !departure.on_course();
}

bool TrackState::obstructed() const {
  return resting_place.known() && unobstructed_s < kClearingS && covered_s < kLongestCoverS;
}

bool TrackState::scenery() const { return clutter > kSceneryClutter && !person(); }

// Someone who has not left their first place vanishes whenever they return to their first pose.
bool TrackState::visible() const {
  const bool in_foreground = unseen_s <= (at_side ? 0 : kReportedCoastS);
  return !candidate() && (in_foreground || unsighted_s < kSightedCoastS || (!whole() && active_s > 0));
}

bool TrackState::lost(bool people_only) const {
  if (merged()) return true;
  if (detection.remembered()) return false;
  if (candidate()) return unseen_s > kCandidateCoastS || still_s > kCandidateStillS;
  const float earned_s = std::min(whole() ? kPassingCoastS : kStayingCoastS, kShortestCoastS + 2 * active_s);
  if (std::min(unseen_s, unsighted_s) > (person() && !at_side ? kStayingCoastS : earned_s)) return true;
  if (person() || detection.vouches()) return false;
  return clutter > kLostClutter || ((people_only || active_s < kTwitchS) && still_s > kUnconfirmedStillS);
}

std::tuple<bool, bool, bool, float> TrackState::rank() const {
  const bool supplied = detection.vouches() && detection.remembered();
  const float prominence = supplied ? detection.box().area() : activity + kAreaWeight * area;
  return {supplied, person(), !candidate() && personhood.verdict() != Personhood::Verdict::thing,
          prominence * (leading ? kLeadBonus : 1)};
}

Rect TrackState::found_body() const {
  return person() && body_trusted ? Rect::nearest(body.at(box)) : Rect{};
}

Rect TrackState::territory() const {
  if (scenery()) return {};
  const Rect all = rect().joined(seen.rect).grown(1);
  const Rect own = found_body();
  if (own.empty() || shared_s > 0) return all;
  return all.within(
      own.grown(static_cast<int>(kTerritoryMargin * static_cast<float>(own.longer_side())) + 1));
}

void TrackState::predict(float elapsed) {
  box.x += velocity_x * elapsed;
  box.y += velocity_y * elapsed;
  age_s += elapsed;
  unsighted_s = stays_put() && !whole() ? 0 : unsighted_s + elapsed;
  unobstructed_s += elapsed;
  seen = {};
}

void TrackState::note_movement(float elapsed) {
  unseen_s = 0;
  still_s = seen.moves() ? 0 : still_s + elapsed;
  // A slump can be too slow to count as movement.
  const bool crept =
      whole() && ratio(rect().within(seen_still).area(), rect().joined(seen_still).area()) < kSameBox;
  if ((still_s == 0 || crept) && !obstructed()) seen_still = {};
  active_s += seen.moves() ? elapsed : 0;
  activity += (std::min(static_cast<float>(seen.recent), area) - activity) * approach(elapsed, kActivityLagS);
  unverified = false;
}

void TrackState::update_velocity(float since_seen) {
  const int left = seen.rect.left - last_seen.left;
  const int right = seen.rect.right - last_seen.right;
  const float dx = whole() ? static_cast<float>(left + right) / 2 : common_shift(left, right);
  const float dy = common_shift(seen.rect.top - last_seen.top, seen.rect.bottom - last_seen.bottom);
  const float blend = approach(since_seen, std::min(age_s / 2, kVelocityLagS));
  const float limit = kTopSpeed * box.size();
  velocity_x += (std::clamp(dx / since_seen, -limit, limit) - velocity_x) * blend;
  velocity_y += (std::clamp(dy / since_seen, -limit, limit) - velocity_y) * blend;
}

void TrackState::follow(float elapsed) {
  const float since_seen = unseen_s + elapsed;
  if (shared_s == 0) update_velocity(since_seen);
  const Box target = seen.rect.box();
  const bool travelling = whole() || std::abs(velocity_x) > kTravellingSpeed * box.height;
  follow_axis(box.x, box.width, target.x, target.width, travelling ? kNarrowLagS : kPartNarrowLagS, elapsed);
  follow_axis(box.y, box.height, target.y, target.height, whole() ? kLowerLagS : kPartLowerLagS, elapsed);
  area += (static_cast<float>(seen.area) - area) * approach(elapsed, kAreaLagS);
  // Someone at rest is not judged again, however faint their outline.
  if (candidate() || seen.moves()) {
    const bool doubtful = seen.leafy() || seen.soft() || (!whole() && seen.on_restless_ground());
    const float lag_s = std::min(active_s, kLongestClutterLagS) + kNudgeLagS;
    clutter += ((doubtful ? 1.0F : 0.0F) - clutter) * approach(elapsed, lag_s);
  }
  if (age_s < kOriginS) departure.origin = departure.origin.joined(seen.rect);
  departure.update({seen, last_seen, core, box.height, elapsed, since_seen, person()});
  last_seen = seen.rect;
  range = range.joined(seen.rect);
  shared_s = 0;
  alone_s += at_side ? 0 : elapsed;
  note_movement(elapsed);
}

void TrackState::nudge(float dx, float dy, float elapsed) {
  const float share = approach(elapsed, kNudgeLagS);
  box.x += dx * share;
  box.y += dy * share;
  velocity_x += dx / elapsed * share * approach(elapsed, kNudgeVelocityLagS);
  velocity_y += dy / elapsed * share * approach(elapsed, kNudgeVelocityLagS);
  last_seen = rect();
  shared_s += elapsed;
  note_movement(elapsed);
}

void TrackState::resize_to(const Rect& rect, float elapsed) {
  const Box target = rect.box();
  const float upwards = approach(elapsed, kSharedHeightLagS);
  const float sideways = approach(elapsed, kSharedWidthLagS);
  box = {box.x + (target.x - box.x) * sideways, box.y + (target.y - box.y) * upwards,
         box.width + (target.width - box.width) * sideways,
         box.height + (target.height - box.height) * upwards};
}

void TrackState::miss(float elapsed) {
  unseen_s += elapsed;
  still_s += elapsed;
  activity *= 1 - approach(elapsed, kActivityLagS);
  if (!whole() || down()) velocity_x = velocity_y = 0;
}

void TrackState::go_blind(float elapsed) {
  unseen_s = std::max(unseen_s + elapsed, 2 * kReportedCoastS);
  unsighted_s = INFINITY;
  seen_still = {};
  velocity_x = velocity_y = active_s = 0;
}

void TrackState::move_to(const Box& place) {
  body.set(body.at(box), place);
  box = place;
}

void TrackState::take_over(const TrackState& part) {
  const bool comparable = 3 * part.area > area;
  const auto standing = [](const TrackState& track) {
    return std::tuple(track.detection.remembered(), track.person(), track.id != 0);
  };
  const bool elder = standing(part) == standing(*this) && part.id < id && comparable;
  if (standing(part) > standing(*this) || elder) {
    id = part.id;
    introduced = part.introduced;
    detection = part.detection;
    if (part.person()) body.set(part.body.at(part.box), box);
  }
  if (!part.candidate()) stage = Stage::followed;
  personhood.take_over(part.personhood);
  range = range.joined(part.range);
  if (!whole()) {
    departure.origin = departure.origin.joined(part.departure.origin);
    move_to(rect().joined(part.rect()).box());
  }
  last_seen = last_seen.joined(part.last_seen);
  departure.whole = whole() || (part.whole() && comparable);
  shared_s = eclipsed_s = 0;
  separate_s = std::max(separate_s, part.separate_s);
  age_s = std::max(age_s, part.age_s);
  active_s = std::max(active_s, part.active_s);
  leading = leading || part.leading;
}

void TrackState::warp(const Warp& warp) {
  if (warp.shift_x != 0 || warp.shift_y != 0 || warp.scale_x != 1 || warp.scale_y != 1) resting_place = {};
  body.set(warp.apply(body.at(box)), warp.apply(box));
  box = warp.apply(box);
  range = Rect::nearest(warp.apply(range.box()));
  home = {};
  last_seen = rect();
  departure.move_to(last_seen, warp.scale_y);
  area *= warp.scale_x * warp.scale_y;
  velocity_x *= warp.scale_x;
  velocity_y *= warp.scale_y;
}

}  // namespace harec
