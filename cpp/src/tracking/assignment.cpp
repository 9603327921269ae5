#include "tracking/assignment.hpp"

namespace harec {
namespace {

Part* fullest_part(const TrackState& person, Parts& parts) {
  const Rect rect = person.rect().grown(1);
  Part* best = nullptr;
  float most_cells = 0;
  for (Part& part : parts) {
    const int overlap = rect.within(part.rect).area();
    // Someone hidden or gone does not latch on to a passer-by, nor someone moving on to furniture.
    if (person.unseen_s > 0 && part.owners != 0 && 2 * overlap < rect.area()) continue;
    const float weight = part.recent == 0 && person.still_s < 0.3F ? 0.3F : 1;
    const float cells = static_cast<float>(part.area) * ratio(overlap, part.rect.area()) * weight;
    if (cells <= most_cells) continue;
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
         person.size();
}

// When a group breaks up, the piece that nobody claimed goes to the member it suits best.
void give_to_leaver(Part& piece, const TrackStates& people, Parts& parts) {
  Part* group = nullptr;
  int leaver = 0;
  float least_misfit = 0.8F;
  for (Part& part : parts) {
    if (!part.shared()) continue;
    for (int index = 0; index < static_cast<int>(people.size()); ++index) {
      if (!part.owned_by(index) || static_cast<float>(piece.area) < 0.4F * people[index].area) continue;
      const float cost = misfit(people[index], piece.rect.box());
      if (cost >= least_misfit) continue;
      least_misfit = cost;
      leaver = index;
      group = &part;
    }
  }
  if (group == nullptr) return;
  group->owners &= ~owner_bit(leaver);
  piece.owners = owner_bit(leaver);
}

void give_to_holder(Part& piece, const TrackStates& people) {
  float best_share = 0.3F;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    const float share = ratio(people[index].rect().grown(1).within(piece.rect).area(), piece.rect.area());
    if (share <= best_share) continue;
    best_share = share;
    piece.owners = owner_bit(index);
  }
}

}  // namespace

void claim_parts(const TrackStates& people, Parts& parts) {
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    if (Part* part = fullest_part(people[index], parts)) part->owners |= owner_bit(index);
  }
  for (Part& part : parts) {
    if (part.owners == 0) give_to_leaver(part, people, parts);
    if (part.owners == 0) give_to_holder(part, people);
  }
}

}  // namespace harec
