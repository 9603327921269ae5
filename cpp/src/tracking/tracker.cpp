#include "tracking/tracker.hpp"

#include "imaging/bytes.hpp"
#include "tracking/assignment.hpp"
#include "tracking/association.hpp"
#include "tracking/merging.hpp"
#include "tracking/occlusion.hpp"
#include "tracking/splitting.hpp"

namespace harec {
namespace {

// What a candidate needs to be followed.
constexpr float kLeastMovementS = 0.075F;
constexpr float kLeastBox = 5.5F;  // in the least areas that a person's blobs can have
constexpr float kLeastSide = 3;    // cells
constexpr float kSliver = 0.4F;    // width over height: at the picture's side, this is barely in view...
constexpr float kSliverS = 1;      // ...and is waited for this long

constexpr float kStudyIntervalS = 0.2F;  // between updates of an appearance
constexpr float kAppearanceLagS = 1;
constexpr float kFigureLagS = 0.6F;
constexpr float kRestingS = 1;  // of stillness

// The least area that is a sign of anything.
bool substantial(const Blob& blob, const Grid& grid) { return 3 * blob.area >= smallest_person(grid); }

bool convincing(const TrackState& candidate, const Grid& grid) {
  const Box& box = candidate.box;
  const int smallest = smallest_person(grid);
  const bool big_enough = candidate.seen.area >= smallest &&
                          box.area() >= kLeastBox * static_cast<float>(smallest) &&
                          std::min(box.width, box.height) >= kLeastSide;
  const bool barely_in_view =
      candidate.at_side && candidate.age_s < kSliverS && box.width < kSliver * box.height;
  return big_enough && !barely_in_view && !candidate.scenery() && candidate.seen.moves() &&
         candidate.active_s >= kLeastMovementS;
}

}  // namespace

Tracker::Tracker(bool people_only) : people_only_(people_only) {
  tracks_.reserve(kMaxTracked);
  supplied_.reserve(kMaxPeople + 1);
}

void Tracker::reset() {
  tracks_.clear();
  crowd_ = {};
  screens_.reset();
  grid_ = {};
}

void Tracker::resize(const Grid& grid) {
  if (grid_.width != 0) warp(Warp::between(grid_, grid));
  for (TrackState& track : tracks_) {
    track.detection.rescale(ratio(grid.frame_width, grid_.frame_width),
                            ratio(grid.frame_height, grid_.frame_height));
  }
  grid_ = grid;
}

void Tracker::warp(const Warp& warp) {
  crowd_ = {};
  screens_.warp(warp);
  for (TrackState& track : tracks_) track.warp(warp);
}

void Tracker::wait(float elapsed) {
  frame_s_ = elapsed;
  hinted_ = false;
  for (TrackState& track : tracks_) track.detection.wait(elapsed);
}

void Tracker::go_blind() {
  ahead_s_ = 0;
  for (TrackState& track : tracks_) track.go_blind(frame_s_);
}

// A moving part that no track predicted joins the nearest that it could belong to, or starts a new one.
void Tracker::adopt_parts(Parts& parts) {
  for (int index = 0; index < count(); ++index) tracks_[index].seen = parts.of(index);
  for (Part& part : parts) {
    if (part.owners != 0 || part.recent == 0) continue;
    const auto gap = [&](int index) { return tracks_[index].rect().gap(part.rect); };
    int nearest = -1;
    for (int index = 0; index < count(); ++index) {
      if (could_adopt(tracks_[index], part, grid_) && (nearest < 0 || gap(index) < gap(nearest)))
        nearest = index;
    }
    const auto explains = [&](const TrackState& track) { return overshadows(track, part, grid_); };
    if (nearest >= 0) {
      tracks_[nearest].seen.add(part);
      part.owners = owner_bit(nearest);
    } else if (part.moves() && substantial(part, grid_) &&
               std::none_of(tracks_.begin(), tracks_.end(), explains)) {
      part.owners = add_track(tracks_, TrackState::first_seen(part, grid_));
    }
  }
}

void Tracker::follow_alone(int index, const Parts& parts, const Evidence& evidence, float elapsed) {
  TrackState& track = tracks_[index];
  if (!substantial(track.seen, grid_)) {
    // Foreground can fade, or be learnt with a change of light. Then the picture itself has not changed.
    if (track.down() && track.resting_place.unchanged(evidence)) track.unsighted_s = 0;
    return track.miss(elapsed);
  }
  if (track.age_s == 0) return;
  track.at_side = grid_.at_side(track.seen.rect);
  track.unstudied_s += elapsed;
  const bool studies = track.unstudied_s >= kStudyIntervalS && track.shared_s == 0;
  if (studies) {
    track.unstudied_s = 0;
    if (track.still_s < kRestingS) {
      const auto largest =
          std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.owned_by(index); });
      track.appearance.learn(largest->appearance(evidence), approach(kStudyIntervalS, kAppearanceLagS));
      if (!track.down() || (!track.obstructed() && !track.resting_place.showing(evidence)))
        track.resting_place = {};
    } else if (track.down()) {
      track.resting_place = {track.seen, track.found_body().empty() ? track.rect() : track.found_body(),
                             evidence};
    }
  }
  track.follow(elapsed);
  if (studies) track.likeness.learn(track.box, evidence, approach(kStudyIntervalS, kFigureLagS));
}

void Tracker::drop_and_rank() {
  const auto gone = [&](const TrackState& track) {
    const bool outside = track.rect().within(grid_.bounds()).empty() && !track.detection.remembered();
    return outside || track.lost(people_only_);
  };
  tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), gone), tracks_.end());
  // An insertion sort: stable, so that ties fall alike everywhere, and free of allocation.
  const auto before = [](const TrackState& a, const TrackState& b) { return a.rank() > b.rank(); };
  for (auto next = tracks_.begin(); next != tracks_.end(); ++next) {
    std::rotate(std::upper_bound(tracks_.begin(), next, *next, before), next, next + 1);
  }
  for (TrackState& track : tracks_) {
    track.leading = &track == &tracks_.front() && !track.candidate();
    if (track.id == 0 && !track.candidate()) track.id = ++last_id_;
  }
}

void Tracker::update(const Evidence& evidence, Parts& parts, bool steady, float elapsed) {
  for (TrackState& track : tracks_) track.predict(elapsed);
  claim_parts(tracks_, parts, evidence);
  crowd_.update(tracks_, parts, grid_, elapsed);
  split_tracks(tracks_, parts, crowd_, evidence, elapsed);
  adopt_parts(parts);
  merge_duplicates(tracks_, parts, grid_, elapsed);
  for (int index = 0; index < count(); ++index) tracks_[index].seen = parts.of(index);
  note_company(tracks_, parts, elapsed);
  note_obstruction(tracks_, evidence, elapsed);
  follow_groups(tracks_, parts, evidence, elapsed);
  for (int index = 0; index < count(); ++index) {
    TrackState& track = tracks_[index];
    if (track.merged()) continue;
    if (!several(parts.group_of(index))) follow_alone(index, parts, evidence, elapsed);
    if (steady && track.candidate() && convincing(track, grid_)) track.stage = Stage::followed;
  }
  if (people_only_) screens_.watch_for_cuts(parts, grid_, elapsed);
  drop_and_rank();
}

}  // namespace harec
