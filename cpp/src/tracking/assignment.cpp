#include "tracking/assignment.hpp"

#include "tracking/matching.hpp"

namespace harec {
namespace {

// A part could be all of a track if it has between these shares of its area, and is no further from it than
// this, in body sizes. A track that has been hidden or in a group is less sure of its place.
constexpr float kLeastShare = 0.4F;
constexpr float kGreatestShare = 3;
constexpr float kGate = 0.4F;
constexpr float kUncertainGate = 0.8F;
constexpr float kWorstCost = 2;  // so that every pair within the gate is worth making
constexpr float kJustMovedS = 0.3F;
constexpr float kStillWeight = 0.3F;  // of a still part's cells, for a track that has just moved
constexpr float kLimbShare = 0.6F;
constexpr float kAtHome = 0.6F;  // of a part's box
constexpr float kUndecidedS = 1;
constexpr float kLeastHeld = 0.3F;  // of a part's box, for the track's box to hold it

// Whether the part is a limb of someone else who stays in one place, and too small to have this track in it.
bool spoken_for(const Part& part, const TrackState& claimant, const TrackStates& people) {
  if (claimant.anchored() || static_cast<float>(part.area) > kLimbShare * claimant.area) return false;
  return std::any_of(people.begin(), people.end(), [&](const TrackState& other) {
    const Rect home = other.rect().joined(other.found_body());
    return other.anchored() && other.distinct() &&
           ratio(home.within(part.rect).area(), part.rect.area()) > kAtHome;
  });
}

// A person's box must follow them through a fall, and not be held by a curtain or a shadow that they touch.
void evict_things(Part& part, const TrackStates& people) {
  Owners persons = 0;
  Owners things = 0;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    const TrackState& track = people[index];
    const bool newcomer =
        track.personhood.verdict() == Personhood::Verdict::undecided && track.age_s < kUndecidedS;
    if (track.person()) persons |= owner_bit(index);
    if (!track.person() && !newcomer && !track.detection.vouches()) things |= owner_bit(index);
  }
  if ((part.owners & persons) != 0) part.owners &= ~things;
}

Part* fullest_part(const TrackState& person, const TrackStates& people, Parts& parts) {
  const Rect rect = person.rect().grown(1);
  Part* best = nullptr;
  float most_cells = 0;
  for (Part& part : parts) {
    const int overlap = rect.within(part.rect).area();
    // Someone hidden or gone does not latch on to a passer-by, nor someone moving on to furniture.
    if (person.unseen_s > 0 && part.owners != 0 && 2 * overlap < rect.area()) continue;
    const float weight = part.recent == 0 && person.still_s < kJustMovedS ? kStillWeight : 1;
    const float cells = static_cast<float>(part.area) * ratio(overlap, part.rect.area()) * weight;
    if (cells <= most_cells || spoken_for(part, person, people)) continue;
    most_cells = cells;
    best = &part;
  }
  return best;
}

// In body sizes.
float misfit(const TrackState& person, const Box& place) {
  const Box& box = person.box;
  return (std::abs(place.centre_x() - box.centre_x()) + std::abs(place.centre_y() - box.centre_y()) +
          std::abs(place.height - box.height) / 2) /
         box.size();
}

// Pairs tracks with the parts that could be all of them. This decides who is who when a group
// breaks up, or when someone comes out from behind something.
Owners match_figures(const TrackStates& people, Parts& parts, const Evidence& evidence) {
  const int rows = static_cast<int>(people.size());
  std::array<Appearance, Matching::kMaxSide> looks;
  const Matching matching(rows, std::min(parts.count(), Matching::kMaxSide), [&](int row, int column) {
    const TrackState& person = people[row];
    const Part& part = parts[column];
    const float size = static_cast<float>(part.area) / person.area;
    const bool uncertain = person.shared_s > 0 || person.unseen_s > 0;
    const float cost = misfit(person, part.rect.box());
    if (person.candidate() || size < kLeastShare || size > kGreatestShare ||
        cost > (uncertain ? kUncertainGate : kGate))
      return 0.0F;
    if (spoken_for(part, person, people)) return 0.0F;
    if (!looks[column].known()) looks[column] = part.appearance(evidence);
    return kWorstCost - cost - person.appearance.distance(looks[column]);
  });
  Owners matched = 0;
  for (int row = 0; row < rows; ++row) {
    if (matching.column_of(row) == Matching::kNone) continue;
    parts[matching.column_of(row)].owners = owner_bit(row);
    matched |= owner_bit(row);
  }
  return matched;
}

void give_to_holder(Part& piece, const TrackStates& people) {
  float best_share = kLeastHeld;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    const float share = ratio(people[index].rect().grown(1).within(piece.rect).area(), piece.rect.area());
    if (share <= best_share || spoken_for(piece, people[index], people)) continue;
    best_share = share;
    piece.owners = owner_bit(index);
  }
}

}  // namespace

void claim_parts(const TrackStates& people, Parts& parts, const Evidence& evidence) {
  const Owners matched = people.size() > 1 ? match_figures(people, parts, evidence) : 0;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    if ((matched & owner_bit(index)) != 0) continue;
    if (Part* part = fullest_part(people[index], people, parts)) part->owners |= owner_bit(index);
  }
  for (Part& part : parts) {
    if (part.owners == 0) give_to_holder(part, people);
    if (part.shared()) evict_things(part, people);
  }
}

}  // namespace harec
