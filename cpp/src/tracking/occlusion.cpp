#include "tracking/occlusion.hpp"

namespace harec {
namespace {

constexpr float kPull = 0.5F;     // of the way to a blob's edge
constexpr float kBehind = 0.45F;  // the columns that two share when one stands behind the other
constexpr float kTallest = 1.3F;  // a figure in the blob, over the track that it could be
constexpr float kShortest = 1 / 1.4F;
// Someone this large beside a resting place, and this near it in its sizes, would be in its glimpses.
constexpr float kLeastObstacle = 0.15F;
constexpr float kInTheWay = 0.05F;
constexpr float kFullest = 0.7F;  // the share of its box that a body can fill

struct Span {
  int start;
  int end;
};

// An edge of the blob corrects a box that sticks out of it, and the outermost box. It does so gently, because
// part of someone may be hidden, and two people who pass would bounce off each other.
float correction(Span own, Span others, Span blob) {
  const bool first = own.start < blob.start || own.start <= others.start;
  const bool last = own.end > blob.end || own.end >= others.end;
  const int total = (first ? blob.start - own.start : 0) + (last ? blob.end - own.end : 0);
  return kPull * ratio(total, first && last ? 2 : 1);
}

// Leaves the columns that are more `own`'s than the neighbour's; none if one stands behind the other.
Rect beside(Rect lane, const Rect& own, const Rect& neighbour) {
  if (own.shared_columns(neighbour) > kBehind) lane.bottom = lane.top;
  if (neighbour.left < own.left) lane.left = std::max(lane.left, (neighbour.right + own.left) / 2);
  if (neighbour.left > own.left) lane.right = std::min(lane.right, (own.right + neighbour.left + 1) / 2);
  return lane;
}

// For everyone in the group, `last_seen` is their predicted box.
void follow_in_group(int index, TrackStates& people, const Parts& parts, const Evidence& evidence,
                     float elapsed) {
  TrackState& person = people[index];
  const Rect own = person.last_seen;
  const Owners group = parts.group_of(index);
  Rect blob;
  for (const Part& part : parts) blob = (part.owners & group) != 0 ? blob.joined(part.rect) : blob;
  Rect others;
  Rect lane = blob;
  for (int other = 0; other < static_cast<int>(people.size()); ++other) {
    if (other == index || (group & owner_bit(other)) == 0) continue;
    others = others.joined(people[other].last_seen);
    lane = beside(lane, own, people[other].last_seen);
  }

  Rect figure;
  const int middle = (own.left + own.right) / 2;
  parts.for_each_run_of(index, evidence.finder, [&](const Run& run) {
    if (run.left <= middle + 1 && run.right >= middle) figure = figure.joined(run.rect().within(lane));
  });
  const float height = ratio(figure.height(), own.height());
  const bool same_height = height < kTallest && height > kShortest;
  if (upright(figure) && upright(own) && same_height) person.resize_to(figure, elapsed);

  const Rect rect = person.rect();
  const auto [x, y] = person.likeness.best_offset(person.box, evidence);
  const float across =
      correction({rect.left + x, rect.right + x}, {others.left, others.right}, {blob.left, blob.right});
  const float down =
      correction({rect.top + y, rect.bottom + y}, {others.top, others.bottom}, {blob.top, blob.bottom});
  person.nudge(static_cast<float>(x) + across, static_cast<float>(y) + down, elapsed);
}

}  // namespace

void follow_groups(TrackStates& tracks, const Parts& parts, const Evidence& evidence, float elapsed) {
  const auto for_each_member = [&](auto visit) {
    for (int index = 0; index < static_cast<int>(tracks.size()); ++index) {
      if (several(parts.group_of(index))) visit(index, tracks[index]);
    }
  };
  for_each_member([](int /*index*/, TrackState& track) {
    if (track.shared_s == 0 && track.whole() && !track.found_body().empty()) {
      track.move_to(track.body.outline(track.box));
      track.area = std::min(track.area, kFullest * track.box.area());
    }
    track.last_seen = track.rect();
  });
  for_each_member([&](int index, TrackState& track) {
    if (!track.anchored()) return follow_in_group(index, tracks, parts, evidence, elapsed);
    track.velocity_x = track.velocity_y = 0;
    track.nudge(0, 0, elapsed);
  });
}

void note_obstruction(TrackStates& tracks, const Evidence& evidence, float elapsed) {
  for (TrackState& track : tracks) {
    if (!track.resting_place.known()) continue;
    const Rect place = track.resting_place.foreground().rect;
    const auto obstructs = [&](const TrackState& other) {
      const Rect theirs = other.rect();
      return &other != &track && !other.merged() && other.seen.area > 0 && !other.resting_place.known() &&
             ratio(theirs.area(), place.area()) > kLeastObstacle &&
             ratio(place.gap(theirs), place.longer_side()) < kInTheWay;
    };
    if (std::none_of(tracks.begin(), tracks.end(), obstructs)) continue;
    if (track.resting_place.vacated(evidence)) {
      track.resting_place = {};
      continue;
    }
    track.unobstructed_s = 0;
    track.covered_s = track.resting_place.showing(evidence) ? 0 : track.covered_s + elapsed;
  }
}

}  // namespace harec
