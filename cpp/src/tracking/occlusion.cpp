#include "tracking/occlusion.hpp"

namespace harec {
namespace {

struct Span {
  int start;
  int end;
};

// A box that sticks out of the blob is pushed in firmly. One that falls short is drawn out gently, or two
// people who pass would bounce off each other.
float correction(Span own, Span others, Span blob) {
  constexpr float kPull = 0.6F;
  const float first = own.start < blob.start ? 1 : own.start <= others.start ? kPull : 0;
  const float last = own.end > blob.end ? 1 : own.end >= others.end ? kPull : 0;
  const float total =
      first * static_cast<float>(blob.start - own.start) + last * static_cast<float>(blob.end - own.end);
  return first > 0 && last > 0 ? total / 2 : total;
}

// Leaves the columns that are more `own`'s than the neighbour's; none if one stands behind the other.
Rect beside(Rect lane, const Rect& own, const Rect& neighbour) {
  if (own.shared_columns(neighbour) > 0.45F) lane.bottom = lane.top;
  if (neighbour.left < own.left) lane.left = std::max(lane.left, (neighbour.right + own.left) / 2);
  if (neighbour.left > own.left) lane.right = std::min(lane.right, (own.right + neighbour.left + 1) / 2);
  return lane;
}

}  // namespace

void follow_in_group(int index, TrackStates& people, const Parts& parts, const BlobFinder& finder,
                     float elapsed) {
  TrackState& person = people[index];
  const Rect own = person.last_seen;
  Owners group = 0;
  for (const Part& part : parts) group |= part.owned_by(index) ? part.owners : 0;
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
  parts.for_each_run_of(index, finder, [&](const Run& run) {
    if (run.left <= middle + 1 && run.right >= middle) figure = figure.joined(run.rect().within(lane));
  });
  const bool same_height =
      ratio(figure.height(), own.height()) < 1.3F && ratio(own.height(), figure.height()) < 1.4F;
  if (upright(figure) && upright(own) && same_height) person.resize_to(figure, elapsed);

  const Rect rect = person.rect();
  person.nudge(correction({rect.left, rect.right}, {others.left, others.right}, {blob.left, blob.right}),
               correction({rect.top, rect.bottom}, {others.top, others.bottom}, {blob.top, blob.bottom}),
               elapsed);
}

}  // namespace harec
