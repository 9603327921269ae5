// What the tracker tells of its tracks: on each frame, and for a restart.
#include "tracking/tracker.hpp"

namespace harec {
namespace {

constexpr float kRestS = 4;      // of stillness, by which the network has made up its mind
constexpr float kRestoredS = 2;  // the history that a restored track is credited with
// A body that is in the background may be this many times the size of what has moved, up to this share of
// the picture's height.
constexpr float kBodyOverLimb = 3;
constexpr float kUnmovedHeight = 0.5F;

Attention attention_for(const TrackState& track) {
  if (track.obstructed() && !track.detection.fresh()) return Attention::obstructed;
  // Traffic would sooner or later pass one of many fresh looks, so what travels gets none.
  const bool rejected =
      track.personhood.verdict() == Personhood::Verdict::thing && !track.detection.vouches();
  if (rejected && track.departure.may_be_limbs()) return Attention::sceptical;
  if (!track.person() || track.still_s < kRestS) return Attention::full;
  if (track.stays_put()) return Attention::settled;
  return track.unseen_s == 0 ? Attention::occasional : Attention::full;
}

// What has moved may be only an arm, so a first glimpse also shows what is round it, and mostly below.
Box with_room_for_body(const Box& moved, const Grid& grid) {
  const float side =
      std::min(kBodyOverLimb * moved.size(), kUnmovedHeight * static_cast<float>(grid.frame_height));
  if (side <= moved.size()) return moved;
  return {moved.centre_x() - side / 2, moved.y - (side - moved.height) / 4, side, side};
}

}  // namespace

Box Tracker::extent_of(const TrackState& track) const {
  if (track.detection.fresh()) return to_cells(track.detection.box());
  const Box& box = track.box;
  return {box.x + track.velocity_x * ahead_s_, box.y + track.velocity_y * ahead_s_, box.width, box.height};
}

Box Tracker::box_of(const TrackState& track) const {
  if (track.detection.fresh()) return track.detection.box();
  return to_pixels(track.found_body().empty() ? extent_of(track) : track.body.outline(extent_of(track)));
}

void Tracker::report(std::vector<Target>& targets) {
  for (TrackState& track : tracks_) {
    const Detection& detection = track.detection;
    const bool supplied =
        detection.fresh() || (detection.vouches() && detection.remembered() && !track.whole());
    const bool present = supplied || track.visible();
    const bool sought = track.person() && !(track.whole() && track.at_side);  // the network may yet find them
    if (!present && !sought) continue;
    const bool wanted = (track.person() || !people_only_) && (track.introduced || !hinted_);
    const Box extent = extent_of(track);
    Target target{{track.id, box_of(track)},
                  to_pixels(extent),
                  to_pixels(track.body.aim(extent)),
                  present && (detection.vouches() || wanted),
                  attention_for(track)};
    if (!clip_to_frame(target.box, grid_.frame_width, grid_.frame_height) ||
        !clip_to_frame(target.extent, grid_.frame_width, grid_.frame_height)) {
      continue;
    }
    if (track.body.at(extent).empty()) {
      const bool partial = !track.whole() && !detection.remembered();
      target.aim = partial ? with_room_for_body(target.extent, grid_) : target.extent;
    }
    track.introduced = track.introduced || target.reported;
    const auto unreported = [](const Target& other) { return !other.reported; };
    targets.insert(target.reported ? std::find_if(targets.begin(), targets.end(), unreported) : targets.end(),
                   target);
  }
  targets.resize(std::min<std::size_t>(targets.size(), kMaxPeople));
}

void Tracker::remember(Memory& memory) const {
  for (const TrackState& track : tracks_) {
    const bool wanted = track.person() || !people_only_ || track.detection.vouches();
    if (!wanted || !track.introduced) continue;
    const bool whole = track.whole() && track.unseen_s == 0;
    memory.people.push_back(
        {track.id, to_pixels(track.box), to_pixels(track.body.at(track.box)), track.down(), whole});
  }
  for (const Rect& screen : screens_.all()) memory.screens.push_back(to_pixels(screen.box()));
  memory.last_id = last_id_;
}

void Tracker::restore(const Memory& memory) {
  for (const Box& screen : memory.screens) screens_.add(grid_.cells_of(screen));
  for (const RememberedPerson& person : memory.people) {
    const Rect place = grid_.cells_of(person.extent);
    if (place.empty()) continue;
    TrackState track = TrackState::unseen(place);
    track.id = person.id;
    track.introduced = track.body_trusted = true;
    track.range = grid_.bounds();  // they were not taken for a picture
    track.age_s = track.alone_s = track.separate_s = kRestoredS;
    track.active_s = person.whole ? kRestoredS : 0;
    track.departure.whole = track.unverified = person.whole;
    track.body.set(to_cells(person.body), track.box);
    if (people_only_) track.personhood.restore(person.down);
    add_track(tracks_, track);
  }
}

}  // namespace harec
