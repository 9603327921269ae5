#include "tracking/track_state.hpp"

#include <cmath>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr float kMaxStillS = 30 * 60;

// A box grows at once and shrinks slowly, so that swinging limbs do not shake it.
void follow_axis(float& start, float& length, float seen_start, float seen_length, float shrink_lag_s,
                 float elapsed) {
  const float resized =
      length + (seen_length - length) * approach(elapsed, seen_length > length ? 0.03F : shrink_lag_s);
  const float centre = start + length / 2;
  const float slack = std::abs(resized - seen_length) / 2;
  const float error = seen_start + seen_length / 2 - centre;
  const float within = std::clamp(error, -slack, slack);
  start = centre + (error - within) * approach(elapsed, 0.02F) + within * approach(elapsed, shrink_lag_s) -
          resized / 2;
  length = resized;
}

}  // namespace

TrackState TrackState::first_seen(const Measurement& measurement, const Grid& grid) {
  TrackState person;
  person.box = measurement.rect.box();
  person.core = person.last_seen = measurement.rect;
  person.seen = measurement;
  person.area = static_cast<float>(measurement.area);
  person.departure = {measurement.rect, grid.at_side(measurement.rect)};
  return person;
}

float TrackState::prominence() const { return (activity + area / 8) * (leading ? 1.5F : 1); }

// Someone who has not left their first place vanishes whenever they return to their first pose.
bool TrackState::visible() const { return !candidate() && (!whole() || unseen_s <= (at_side ? 0 : 0.3F)); }

bool TrackState::lost() const {
  if (merged) return true;
  if (candidate()) return unseen_s > 0.1F || still_s > 0.4F;
  const float patience_s = std::min(whole() ? 1.0F : 2.0F, 0.2F + 2 * active_s);
  const bool twitched_once = active_s < 0.25F;
  return unseen_s > patience_s || clutter > 0.5F || still_s > (twitched_once ? 5 : kMaxStillS);
}

void TrackState::predict(float elapsed) {
  box.x += velocity_x * elapsed;
  box.y += velocity_y * elapsed;
  age_s += elapsed;
  seen = {};
}

void TrackState::note_movement(float elapsed) {
  unseen_s = 0;
  still_s = seen.moves() ? 0 : still_s + elapsed;
  active_s += seen.moves() ? elapsed : 0;
  activity += (std::min(static_cast<float>(seen.recent), area) - activity) * approach(elapsed, 0.7F);
}

// The unmoved body is made out on some looks only, and must not come and go with them.
Rect TrackState::with_unmoved(const Rect& found, float elapsed) {
  rooted_s_ = std::clamp(rooted_s_ + (found.empty() ? -0.4F * elapsed : elapsed), 0.0F, 1.0F);
  if (whole() || departure.walking()) rooted_s_ = 0;
  if (rooted_s_ == 0 || found.bottom >= unmoved_.bottom) unmoved_ = found;
  return rooted_s_ > 0.15F ? seen.rect.joined(unmoved_) : seen.rect;
}

void TrackState::update_velocity(float since_seen) {
  const int left = seen.rect.left - last_seen.left;
  const int right = seen.rect.right - last_seen.right;
  const float dx = whole() ? static_cast<float>(left + right) / 2 : common_shift(left, right);
  const float dy = common_shift(seen.rect.top - last_seen.top, seen.rect.bottom - last_seen.bottom);
  const float blend = approach(since_seen, std::min(age_s / 2, 0.3F));
  const float limit = 3 * size();
  velocity_x += (std::clamp(dx / since_seen, -limit, limit) - velocity_x) * blend;
  velocity_y += (std::clamp(dy / since_seen, -limit, limit) - velocity_y) * blend;
}

void TrackState::follow(const Rect& unmoved, float elapsed) {
  const float since_seen = unseen_s + elapsed;
  if (shared_s == 0) update_velocity(since_seen);
  const Box target = with_unmoved(unmoved, elapsed).box();
  const bool travelling = whole() || std::abs(velocity_x) > 0.25F * box.height;
  follow_axis(box.x, box.width, target.x, target.width, travelling ? 0.2F : 0.7F, elapsed);
  follow_axis(box.y, box.height, target.y, target.height, whole() ? 0.08F : 0.15F, elapsed);
  area += (static_cast<float>(seen.area) - area) * approach(elapsed, 0.2F);
  // Someone at rest is not judged again, however faint their outline.
  if (candidate() || seen.moves()) {
    const bool doubtful = seen.leafy() || seen.soft() || (!whole() && seen.on_restless_ground());
    clutter += ((doubtful ? 1.0F : 0.0F) - clutter) * approach(elapsed, std::min(active_s, 3.0F) + 0.05F);
  }
  if (age_s < 0.3F) departure.origin = departure.origin.joined(seen.rect);
  departure.update({seen, last_seen, core, box.height, elapsed, since_seen});
  last_seen = seen.rect;
  shared_s = 0;
  alone_s += at_side ? 0 : elapsed;
  note_movement(elapsed);
}

void TrackState::nudge(float dx, float dy, float elapsed) {
  box.x += dx * approach(elapsed, 0.05F);
  box.y += dy * approach(elapsed, 0.05F);
  velocity_x += dx / elapsed * approach(elapsed, 0.05F) * approach(elapsed, 0.8F);
  velocity_y += dy / elapsed * approach(elapsed, 0.05F) * approach(elapsed, 0.8F);
  last_seen = rect();
  shared_s += elapsed;
  note_movement(elapsed);
}

void TrackState::resize_to(const Rect& rect, float elapsed) {
  const Box target = rect.box();
  const float upwards = approach(elapsed, 0.3F);
  const float sideways = approach(elapsed, 1.0F);
  box = {box.x + (target.x - box.x) * sideways, box.y + (target.y - box.y) * upwards,
         box.width + (target.width - box.width) * sideways,
         box.height + (target.height - box.height) * upwards};
}

void TrackState::miss(float elapsed) {
  unseen_s += elapsed;
  activity *= 1 - approach(elapsed, 0.7F);
  if (!whole()) velocity_x = velocity_y = 0;
}

void TrackState::take_over(const TrackState& part) {
  const bool comparable = 3 * part.area > area;
  const bool elder = part.id > 0 && part.id < id && comparable;
  if (!part.candidate() && (id <= 0 || elder)) id = part.id;
  if (!whole()) {
    departure.origin = departure.origin.joined(part.departure.origin);
    box = rect().joined(part.rect()).box();
  }
  last_seen = last_seen.joined(part.last_seen);
  departure.whole = whole() || (part.whole() && comparable);
  shared_s = 0;
  age_s = std::max(age_s, part.age_s);
  active_s = std::max(active_s, part.active_s);
  leading = leading || part.leading;
}

void TrackState::warp(const Warp& warp) {
  box = warp.apply(box);
  last_seen = rect();
  departure.move_to(last_seen, warp.scale_y);
  area *= warp.scale_x * warp.scale_y;
  velocity_x *= warp.scale_x;
  velocity_y *= warp.scale_y;
  home = unmoved_ = {};
  rooted_s_ = 0;
}

}  // namespace harec
