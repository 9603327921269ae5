#include "tracking/association.hpp"

namespace harec {
namespace {

constexpr float kNewcomerS = 0.5F;  // someone seen alone for less has not shown that they are a person
constexpr float kEstablishedS = 1;  // and after this they have

Blob outline(const TrackState& person) { return {person.rect(), static_cast<int>(person.area)}; }

bool minor_beside(const TrackState& person, float area) { return area < 0.3F * person.area; }

// A home may be one raised arm, so a piece that is much like it and level with it may be the other.
bool near_home(const TrackState& person, const Rect& rect) {
  const Rect& home = person.home;
  const bool level = 2 * home.gap_y(rect) < -rect.height();
  const bool arm = home.height() < person.box.height * 0.75F;
  const float reach = level && arm ? 0.8F : 0.1F;
  return ratio(home.gap(rect), home.height()) < reach;
}

// Two arms may be far apart, but a small piece must be close.
bool reaches(const TrackState& person, const Rect& rect, float area, const Grid& grid) {
  if (person.housed()) return near_home(person, rect);
  return within_reach(person.core, rect, grid, minor_beside(person, area) ? 0.5F : 1);
}

// For two tracks in one blob.
bool grown_together(const TrackState& large, const TrackState& small) {
  if (small.alone_s < kNewcomerS) {
    const float inside = ratio(large.rect().within(small.rect()).area(), small.rect().area());
    if (large.alone_s < kNewcomerS || inside > 0.7F) return true;
  }
  if (small.still_s > 1) return false;
  const bool minor = minor_beside(large, small.area);
  if (minor && !small.whole() && small.age_s < 2) return true;
  const bool two_figures = upright(large.rect()) && upright(small.rect()) && !minor;
  const bool established = std::min(large.alone_s, small.alone_s) > kEstablishedS;
  const float patience_s = two_figures || established ? 4 : 0.6F;
  const bool keep_pace = std::abs(large.velocity_x - small.velocity_x) < 0.5F * large.size();
  return keep_pace && std::min(large.shared_s, small.shared_s) > patience_s &&
         one_body(outline(large), outline(small));
}

}  // namespace

bool stays_with(const TrackState& person, const Measurement& core, const Blob& body, const Measurement& piece,
                const Grid& grid) {
  const bool lively = ratio(core.recent, core.area) > 0.1F;
  const bool trunk = core.fill() > 0.3F && static_cast<float>(core.area) > person.area / 2 &&
                     2 * core.rect.longer_side() > person.departure.origin.longer_side();
  const bool legs = piece.rect.gap_x(body.rect) < 0 &&
                    piece.rect.top + piece.rect.bottom > body.rect.top + body.rect.bottom;
  const bool detached = ratio(piece.rect.gap(body.rect), body.rect.longer_side()) > 0.02F;
  const bool left_behind = piece.recent == 0 && detached && !legs && lively && (person.whole() || trunk);
  if (left_behind) return false;
  if (person.housed()) return near_home(person, piece.rect);
  return one_body(body, piece) || (!person.whole() && within_reach(core.rect, piece.rect, grid, 1.5F));
}

bool could_adopt(const TrackState& person, const Measurement& piece, const Grid& grid) {
  const auto area = static_cast<float>(piece.area);
  if (person.housed()) return near_home(person, piece.rect);
  const bool reappears = person.seen.area == 0 &&
                         2 * person.rect().gap(piece.rect) < person.rect().longer_side() &&
                         4 * area > person.area;
  const bool fits = person.seen.area != 0 && one_body(person.seen, piece);
  const bool limb = !person.whole() && !person.departure.on_course() && area >= 0.03F * person.area &&
                    reaches(person, piece.rect, area, grid);
  return reappears || fits || limb;
}

bool overshadows(const TrackState& person, const Measurement& piece, const Grid& grid) {
  const auto area = static_cast<float>(piece.area);
  return area < 0.1F * person.area && reaches(person, piece.rect, area, grid);
}

bool stacked(const TrackState& large, const TrackState& small) {
  const Rect a = large.rect();
  const Rect b = small.rect();
  const Rect both = a.joined(b);
  const bool in_line = a.shared_columns(b) > 0.5F;
  const bool end_to_end =
      ratio(a.gap_y(b), both.height()) < 0.25F && ratio(a.height() + b.height(), both.height()) < 1.15F;
  const bool keep_pace =
      std::abs(large.velocity_x - small.velocity_x) < 0.25F * static_cast<float>(both.height());
  return in_line && end_to_end && keep_pace && both.height() < 4 * both.width();
}

bool same_person(const TrackState& large, const TrackState& small, bool touching, const Grid& grid) {
  if (large.housed() && small.housed()) {
    return 2 * large.home.within(small.home).area() > std::min(large.home.area(), small.home.area());
  }
  if (large.housed() && !near_home(large, small.core)) return false;
  if (small.housed() && !near_home(small, large.core)) return false;
  const auto may_be_limb = [](const TrackState& person) {
    return !person.whole() && !person.departure.on_course();
  };
  if (may_be_limb(large) && may_be_limb(small) && reaches(large, small.core, small.area, grid)) return true;
  const bool fits = one_body(outline(large), outline(small));
  if (small.candidate() || large.candidate()) return touching || fits;
  if (small.active_s < 0.4F && fits) return true;
  if (small.piece_s > 0.3F && stacked(large, small)) return true;
  return touching && grown_together(large, small);
}

}  // namespace harec
