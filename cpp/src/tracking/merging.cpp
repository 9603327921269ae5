#include "tracking/merging.hpp"

#include "tracking/association.hpp"

namespace harec {
namespace {

// Time seen alone: with less than the first a track has not shown that it is a body, and with the second it
// has.
constexpr float kNewcomerS = 0.5F;
constexpr float kEstablishedS = 1;
constexpr float kBarelyActiveS = 0.4F;
constexpr float kYoungLimbS = 2;
constexpr float kAtRestS = 1;  // a track that has been still for longer is not joined to what touches it

// How long two tracks must look like one.
constexpr float kFiguresTogetherS = 4;
constexpr float kPiecesTogetherS = 0.6F;
constexpr float kStackedS = 0.3F;
constexpr float kEclipsedS = 1;
constexpr float kPassingS = 3;

constexpr float kMostlyInside = 0.7F;
constexpr float kSameFigure = 0.55F;  // of the larger of two bodies, which the other covers
constexpr float kSamePace = 0.5F;     // sizes a second
// A trunk and its legs, in their joint height.
constexpr float kStackedGap = 0.25F;
constexpr float kStackedHeights = 1.15F;
constexpr float kStackedPace = 0.25F;
constexpr int kSlimmest = 4;  // height over width
// In a track's size: another is near if it is closer than this, above or below it, or to one side.
constexpr float kNearInLine = 0.6F;
constexpr float kNearBeside = 0.1F;

Blob blob_of(const TrackState& track) { return {track.rect(), static_cast<int>(track.area)}; }

bool stacked(const TrackState& large, const TrackState& small) {
  const Rect a = large.rect();
  const Rect b = small.rect();
  const Rect both = a.joined(b);
  const bool end_to_end = ratio(a.gap_y(b), both.height()) < kStackedGap &&
                          ratio(a.height() + b.height(), both.height()) < kStackedHeights;
  const bool keep_pace =
      std::abs(large.velocity_x - small.velocity_x) < kStackedPace * static_cast<float>(both.height());
  return a.shared_columns(b) > 0.5F && end_to_end && keep_pace && both.height() < kSlimmest * both.width();
}

// Whether the network finds one and the same body in the glimpses of both. That is also so of one person
// behind another, so it says nothing of two who have long been apart.
bool same_figure(const TrackState& first, const TrackState& second) {
  if (std::min(first.separate_s, second.separate_s) > kEstablishedS) return false;
  const Box a = first.body.at(first.box);
  const Box b = second.body.at(second.box);
  return shared_area(a, b) > kSameFigure * std::max(a.area(), b.area());
}

// For two tracks in one blob. `fits`: their boxes could be one body's.
bool grown_together(const TrackState& large, const TrackState& small, bool fits) {
  if (small.alone_s < kNewcomerS) {
    const float inside = ratio(large.rect().within(small.rect()).area(), small.rect().area());
    if (large.alone_s < kNewcomerS || inside > kMostlyInside) return true;
  }
  if (small.still_s > kAtRestS) return false;
  const bool minor = small.area < kMinorShare * large.area;
  if (minor && !small.whole() && small.age_s < kYoungLimbS) return true;
  const bool two_figures = upright(large.rect()) && upright(small.rect()) && !minor;
  const bool established = std::min(large.alone_s, small.alone_s) > kEstablishedS;
  const float patience_s = two_figures || established ? kFiguresTogetherS : kPiecesTogetherS;
  const bool keep_pace = std::abs(large.velocity_x - small.velocity_x) < kSamePace * large.box.size();
  return keep_pace && std::min(large.shared_s, small.shared_s) > patience_s && fits;
}

// Whether a figure has come up beside someone who has long been in one place.
bool passes(const TrackState& comer, const TrackState& resident) {
  const Rect body = resident.found_body();
  const Rect origin = comer.departure.origin;
  return resident.anchored() && resident.distinct() && comer.age_s < kPassingS &&
         (resident.obstructed() || figure_beside(body, origin)) &&
         comer.personhood.verdict() != Personhood::Verdict::thing;
}

// `touching`: they share a blob.
bool same_body(const TrackState& large, const TrackState& small, bool touching, const Grid& grid) {
  if (large.detection.remembered() && small.detection.remembered()) return false;
  if (large.obstructed() ? small.person() : small.obstructed() && large.person()) return false;
  const bool fits = one_body(blob_of(large), blob_of(small));
  if (large.distinct() && small.distinct()) {
    // One may have left unseen, behind the other; but not someone who is down.
    const bool hidden = touching && std::min(large.eclipsed_s, small.eclipsed_s) > kEclipsedS;
    return hidden && (fits || same_figure(large, small)) && large.down() == small.down();
  }
  if (large.confined() && small.confined()) {
    return 2 * large.home.within(small.home).area() > std::min(large.home.area(), small.home.area());
  }
  if ((large.confined() && !near_home(large, small.core)) ||
      (small.confined() && !near_home(small, large.core)))
    return false;
  if (passes(large, small) || passes(small, large)) return false;
  const Rect a = large.found_body();
  const Rect b = small.found_body();
  if (ratio(a.within(b).area(), std::min(a.area(), b.area())) > kMostlyInside) return true;
  if (foreign(large, small.core, grid) ||
      ((small.distinct() || small.pictured()) && foreign(small, large.core, grid)))
    return false;
  if (large.departure.may_be_limbs() && small.departure.may_be_limbs() &&
      reaches(large, small.core, small.area, grid)) {
    return true;
  }
  if (small.candidate() || large.candidate()) return touching || fits;
  if (small.active_s < kBarelyActiveS && fits) return true;
  if (small.piece_s > kStackedS && stacked(large, small)) return true;
  return touching && grown_together(large, small, fits);
}

}  // namespace

void merge_duplicates(TrackStates& tracks, Parts& parts, const Grid& grid, float elapsed) {
  for (TrackState& small : tracks) {
    const auto completes = [&](const TrackState& large) {
      return large.area > small.area && stacked(large, small);
    };
    small.piece_s = std::any_of(tracks.begin(), tracks.end(), completes) ? small.piece_s + elapsed : 0;
  }
  const auto count = static_cast<int>(tracks.size());
  for (int large = 0; large < count; ++large) {
    for (int small = 0; small < count; ++small) {
      TrackState& kept = tracks[large];
      TrackState& dropped = tracks[small];
      if (kept.merged() || dropped.merged() || std::pair(dropped.area, large) >= std::pair(kept.area, small))
        continue;
      const auto shared = [&](const Part& part) { return part.owned_by(large) && part.owned_by(small); };
      if (!same_body(kept, dropped, std::any_of(parts.begin(), parts.end(), shared), grid)) continue;
      kept.take_over(dropped);
      dropped.stage = Stage::merged;
      for (Part& part : parts) {
        if (part.owned_by(small)) part.owners = (part.owners & ~owner_bit(small)) | owner_bit(large);
      }
    }
  }
}

void note_company(TrackStates& tracks, const Parts& parts, float elapsed) {
  const auto count = static_cast<int>(tracks.size());
  for (int index = 0; index < count; ++index) {
    TrackState& track = tracks[index];
    const Rect own = track.rect();
    const Owners group = parts.group_of(index);
    bool separate = track.seen.area > 0;
    bool doubled = false;
    float largest = track.area;
    for (int other = 0; other < count; ++other) {
      if (other != index && (group & owner_bit(other)) != 0) {
        largest = std::max(largest, tracks[other].area);
        doubled = doubled || same_figure(track, tracks[other]);
      }
      if (other == index || tracks[other].stage != Stage::followed) continue;
      const Rect theirs = tracks[other].rect();
      const float near = own.shared_columns(theirs) > 0 ? kNearInLine : kNearBeside;
      separate = separate && ratio(own.gap(theirs), own.longer_side()) >= near;
    }
    track.separate_s += separate ? elapsed : 0;
    const bool eclipsed = doubled || (several(group) && static_cast<float>(track.seen.area) <
                                                            largest + kMinorShare * track.area);
    track.eclipsed_s = std::max(track.eclipsed_s + (eclipsed ? elapsed : -elapsed), 0.0F);
  }
}

}  // namespace harec
