#include "tracking/departure.hpp"

#include "imaging/bytes.hpp"
#include "tracking/body_shape.hpp"

namespace harec {
namespace {

constexpr float kDriftLagS = 0.2F;
constexpr float kLeastDrift = 0.12F;   // heights a second
constexpr float kFigureHeight = 0.6F;  // of the tallest box so far
constexpr float kFigureFill = 0.3F;
// How far from the first place counts as having left it, in sizes or heights.
constexpr float kFigureAway = 0.5F;
constexpr float kConfirmedAway = 0.25F;
constexpr float kStrolled = 0.7F;
constexpr float kTravelled = 0.5F;
constexpr float kTravelledS = 0.9F;

// Twice the centre's shift to the right.
int double_shift(const Rect& now, const Rect& before) {
  return now.left + now.right - before.left - before.right;
}

}  // namespace

void Departure::follow_core(const Step& step) {
  const Rect& core = step.core;
  const bool same_core = core.gap(last_core_) <= 0 && 2 * std::min(core.height(), last_core_.height()) >
                                                          std::max(core.height(), last_core_.height());
  const int core_shift = same_core ? double_shift(core, last_core_) : 0;
  const float shift = common_shift(core_shift, double_shift(step.seen.rect, step.last_seen)) / 2;
  drift_ += (shift / step.since_seen - drift_) * approach(step.since_seen, kDriftLagS);
  stroll_ =
      same_core && upright(core) && upright(last_core_) ? stroll_ + static_cast<float>(core_shift) / 2 : 0;
  last_core_ = core;

  const bool drifting = std::abs(drift_) >= kLeastDrift * static_cast<float>(core.height());
  const float step_s = drifting ? std::copysign(step.elapsed, drift_) : 0;
  const bool same_way = heading_s_ * step_s > 0;
  travel_ = same_way ? travel_ + std::abs(drift_) * step.elapsed : 0;
  heading_s_ = same_way ? heading_s_ + step_s : step_s;
}

void Departure::update(const Step& step) {
  follow_core(step);
  tallest_ = std::max(tallest_, step.box_height);
  const Rect& core = step.core;
  const auto height = static_cast<float>(core.height());
  const float size =
      std::max(static_cast<float>(std::max(core.longer_side(), origin.longer_side())), tallest_);
  const float across = std::abs(common_shift(core.left - origin.left, core.right - origin.right));
  const float along = std::abs(common_shift(core.top - origin.top, core.bottom - origin.bottom));
  const bool figure = upright(core) && height > kFigureHeight * tallest_ && step.seen.fill() > kFigureFill;

  const bool elsewhere = std::max(across, along) > size ||
                         (figure && across > (step.confirmed ? kConfirmedAway : kFigureAway) * size);
  // These two hold for one of several people who began in one box, whose origin covers them all.
  const bool strolled = std::abs(stroll_) > kStrolled * height;
  const bool travelled = upright(core) && travel_ > kTravelled * height && std::abs(heading_s_) > kTravelledS;
  whole = whole || elsewhere || strolled || travelled;
}

void Departure::move_to(const Rect& place, float scale_y) {
  origin = place;
  tallest_ *= scale_y;
}

void Departure::share_course(const Departure& other) {
  whole = other.whole;
  heading_s_ = other.heading_s_;
}

}  // namespace harec
