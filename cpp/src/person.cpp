#include "harec/person.hpp"

#include <cmath>

#include "harec/bytes.hpp"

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

// How far both edges have gone the same way: growth on one side is not travel.
float common_shift(int first, int second) {
  return static_cast<float>(std::clamp(0, std::min(first, second), std::max(first, second)));
}

}  // namespace

Person Person::first_seen(const Sighting& sighting, const Grid& grid) {
  Person person;
  person.box = sighting.rect.box();
  person.origin = person.core = person.last_core = person.last_seen = sighting.rect;
  person.seen = sighting;
  person.area = static_cast<float>(sighting.area);
  person.whole = sighting.rect.left == 0 || sighting.rect.right == grid.width;
  return person;
}

float Person::prominence() const { return (activity + area / 8) * (leading ? 1.5F : 1); }

bool Person::lost() const {
  if (id == 0) return unseen_s > 0.1F || still_s > 0.4F;
  // Someone who has not left their first place vanishes whenever they return to their first pose.
  const float patience_s = std::min(whole ? 1.0F : 2.0F, 0.2F + 2 * active_s);
  return unseen_s > patience_s || clutter > 0.5F || still_s > (active_s < 0.25F ? 5 : kMaxStillS);
}

void Person::predict(float elapsed) {
  box.x += velocity_x * elapsed;
  box.y += velocity_y * elapsed;
  age_s += elapsed;
  seen = {};
  sharing = false;
}

void Person::note_movement(float elapsed) {
  unseen_s = 0;
  still_s = seen.moves() ? 0 : still_s + elapsed;
  active_s += seen.moves() ? elapsed : 0;
  activity += (std::min(static_cast<float>(seen.recent), area) - activity) * approach(elapsed, 0.7F);
}

void Person::follow(float elapsed) {
  const Box target = (rooted_s > 0.15F ? seen.rect.joined(unmoved) : seen.rect).box();
  const float span = unseen_s + elapsed;
  if (shared_s == 0) {
    const float blend = approach(span, std::min(age_s / 2, 0.3F));
    const float dx =
        whole ? static_cast<float>(seen.rect.left + seen.rect.right - last_seen.left - last_seen.right) / 2
              : common_shift(seen.rect.left - last_seen.left, seen.rect.right - last_seen.right);
    const float dy = common_shift(seen.rect.top - last_seen.top, seen.rect.bottom - last_seen.bottom);
    const float limit = 3 * std::max(box.width, box.height);
    velocity_x += (std::clamp(dx / span, -limit, limit) - velocity_x) * blend;
    velocity_y += (std::clamp(dy / span, -limit, limit) - velocity_y) * blend;
  }
  const bool travelling = whole || std::abs(velocity_x) > 0.25F * box.height;
  follow_axis(box.x, box.width, target.x, target.width, travelling ? 0.2F : 0.7F, elapsed);
  follow_axis(box.y, box.height, target.y, target.height, whole ? 0.08F : 0.15F, elapsed);
  area += (static_cast<float>(seen.area) - area) * approach(elapsed, 0.2F);
  const bool scenery = seen.leafy() || (!whole && seen.on_restless_ground()) || seen.soft();
  clutter += ((scenery ? 1.0F : 0.0F) - clutter) * approach(elapsed, std::min(active_s, 3.0F) + 0.05F);
  if (age_s < 0.3F) origin = origin.joined(seen.rect);
  const auto centre_step = [](const Rect& now, const Rect& before) {
    return now.left + now.right - before.left - before.right;
  };
  const bool same_core = core.gap(last_core) <= 0 && 2 * std::min(core.height(), last_core.height()) >
                                                         std::max(core.height(), last_core.height());
  const float step =
      same_core ? common_shift(centre_step(core, last_core), centre_step(seen.rect, last_seen)) / 2 : 0;
  drift += (step / span - drift) * approach(span, 0.2F);
  const bool same_figure = same_core && upright(core) && upright(last_core);
  stroll = same_figure ? stroll + static_cast<float>(centre_step(core, last_core)) / 2 : 0;
  last_core = core;
  tallest = std::max(tallest, box.height);
  const float step_s =
      std::abs(drift) < 0.12F * static_cast<float>(core.height()) ? 0 : std::copysign(elapsed, drift);
  travel = heading_s * step_s > 0 ? travel + std::abs(drift) * elapsed : 0;
  heading_s = heading_s * step_s > 0 ? heading_s + step_s : step_s;
  const float across = std::abs(common_shift(core.left - origin.left, core.right - origin.right));
  const float along = std::abs(common_shift(core.top - origin.top, core.bottom - origin.bottom));
  const auto size = std::max(static_cast<float>(std::max(core.longer_side(), origin.longer_side())), tallest);
  const bool figure = upright(core) && static_cast<float>(core.height()) > 0.6F * tallest &&
                      seen.area > 0.3F * seen.rect.area();
  walking = figure && (across > 0.1F * size || travel > 0.1F * size);
  whole =
      whole || std::abs(stroll) > 0.7F * static_cast<float>(core.height()) ||
      (figure && across > 0.5F * size) || std::max(across, along) > 1.0F * size ||
      (travel > 0.5F * static_cast<float>(core.longer_side()) && std::abs(heading_s) > 0.9F && upright(core));
  last_seen = seen.rect;
  shared_s = 0;
  alone_s += entering ? 0 : elapsed;
  note_movement(elapsed);
}

void Person::nudge(float dx, float dy, float elapsed) {
  box.x += dx * approach(elapsed, 0.05F);
  box.y += dy * approach(elapsed, 0.05F);
  velocity_x += dx / elapsed * approach(elapsed, 0.05F) * approach(elapsed, 0.8F);
  velocity_y += dy / elapsed * approach(elapsed, 0.05F) * approach(elapsed, 0.8F);
  last_seen = rect();
  shared_s += elapsed;
  note_movement(elapsed);
}

void Person::note_unmoved(const Rect& found, float elapsed) {
  rooted_s = std::clamp(rooted_s + (found.empty() ? -0.4F * elapsed : elapsed), 0.0F, 1.0F);
  if (whole || walking) rooted_s = 0;
  if (rooted_s == 0 || found.bottom >= unmoved.bottom) unmoved = found;
}

void Person::resize_to(const Rect& rect, float elapsed) {
  const Box target = rect.box();
  const float upwards = approach(elapsed, 0.3F);
  const float sideways = approach(elapsed, 1.0F);
  box = {box.x + (target.x - box.x) * sideways, box.y + (target.y - box.y) * upwards,
         box.width + (target.width - box.width) * sideways,
         box.height + (target.height - box.height) * upwards};
}

void Person::miss(float elapsed) {
  unseen_s += elapsed;
  activity *= 1 - approach(elapsed, 0.7F);
  if (!whole) velocity_x = velocity_y = 0;
}

void Person::take_over(const Person& part) {
  if (part.id != 0 && (id <= 0 || (part.id > 0 && part.id < id && 3 * part.area > area))) id = part.id;
  if (!whole) {
    origin = origin.joined(part.origin);
    box = rect().joined(part.rect()).box();
  }
  last_seen = last_seen.joined(part.last_seen);
  whole = whole || (part.whole && 3 * part.area > area);
  shared_s = 0;
  age_s = std::max(age_s, part.age_s);
  active_s = std::max(active_s, part.active_s);
  leading = leading || part.leading;
}

}  // namespace harec
