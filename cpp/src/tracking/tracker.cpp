#include "tracking/tracker.hpp"

#include <array>

#include "tracking/assignment.hpp"
#include "tracking/association.hpp"
#include "tracking/box_correction.hpp"
#include "tracking/occlusion.hpp"

namespace harec {
namespace {

constexpr float kConfirmS = 0.075F;    // of movement
constexpr float kConfirmLimbS = 0.3F;  // limbs of someone in view from the start take a moment to join up
constexpr float kApartS = 0.2F;
constexpr float kPairedS = 0.25F;

Part* find_core(int index, Parts& parts) {
  const auto weight = [](const Part& part) { return part.area + 4 * part.recent; };
  Part* core = nullptr;
  for (Part& part : parts) {
    if (part.owned_by(index) && (core == nullptr || weight(part) > weight(*core))) core = &part;
  }
  return core;
}

// Whether the legs of a figure have just moved. Two raised arms make two tall columns too, but stand still.
bool steps(const Rect& figure, const Evidence& evidence) {
  const Rect legs{figure.left, figure.bottom - figure.height() / 3, figure.right, figure.bottom};
  std::ptrdiff_t moved = 0;
  for (int y = legs.top; y < legs.bottom; ++y) {
    const std::uint8_t* row = evidence.foreground.stillness().data() + evidence.grid.index(legs.left, y);
    moved +=
        std::count_if(row, row + legs.width(), [](int stillness) { return stillness < kStillnessPerS / 2; });
  }
  return 10 * moved > legs.area();
}

}  // namespace

void Tracker::reset() {
  people_.clear();
  crowd_ = {};
}

void Tracker::warp(const Warp& warp) {
  crowd_ = {};
  for (TrackState& person : people_) person.warp(warp);
}

// Returns their bit, or none if there is no room.
Owners Tracker::add_person(const TrackState& person) {
  if (count() == kMaxTracked) return 0;
  people_.push_back(person);
  return owner_bit(count() - 1);
}

// Lets go of parts that no longer fit one body: a companion who walks off, or a chair left behind.
void Tracker::shed_strays(int index, Parts& parts, float elapsed) {
  TrackState& person = people_[index];
  const Part* core = find_core(index, parts);
  if (core == nullptr) return;
  person.core = core->rect;
  if (!crowd_.present()) {
    person.home = {};
  } else if (crowd_.full_figure(*core) && !core->shared()) {
    const bool taller = core->rect.height() >= person.home.height();
    if (taller || person.home.gap(core->rect) > 0) person.home = core->rect;
  }
  std::array<Part*, Parts::kMax> strays{};
  auto end = strays.begin();
  for (Part& part : parts) {
    if (&part != core && part.owners == owner_bit(index)) *end++ = &part;
  }
  Blob body = static_cast<const Blob&>(*core);
  const auto joins = [&](const Part* piece) {
    const bool stays = stays_with(person, *core, body, *piece, grid_);
    if (stays) body.add(*piece);
    return stays;
  };
  // The second pass takes the pieces that the grown body now reaches.
  for (int pass = 0; pass < 2; ++pass) end = std::remove_if(strays.begin(), end, joins);
  person.apart_s = body.area < parts.of(index).area ? person.apart_s + elapsed : 0;
  if (person.apart_s < kApartS) return;
  std::for_each(strays.begin(), end, [&](Part* stray) { part_company(index, body, *stray); });
}

void Tracker::part_company(int index, const Blob& body, Part& stray) {
  TrackState& person = people_[index];
  stray.owners = 0;
  if (!stray.moves()) return;
  if (person.whole() || person.housed()) person.box = body.rect.box();
  const bool comparable = 3 * stray.area >= body.area;
  const bool further_off = upright(stray.rect) && 10 * stray.area >= body.area;
  if (!(comparable || further_off) || stray.area < smallest_person(grid_)) return;
  TrackState companion = TrackState::first_seen(stray, grid_);
  companion.departure.share_course(person.departure);
  if (person.housed() && crowd_.full_figure(stray)) companion.home = stray.rect;
  if (person.housed()) person.departure.origin = body.rect;
  companion.velocity_x = person.velocity_x;
  companion.active_s = person.active_s;
  if (comparable && !person.candidate()) companion.id = TrackState::kUnnamed;
  person.box = body.rect.box();
  person.last_seen = body.rect;
  person.area = static_cast<float>(body.area);
  stray.owners = add_person(companion);
}

// Two people who came in side by side are one blob until this tells them apart.
void Tracker::split_pair(int index, Parts& parts, const Evidence& evidence, float elapsed) {
  TrackState& person = people_[index];
  Part* core = find_core(index, parts);
  Rect left;
  Rect right;
  const bool pair = core != nullptr && !core->shared() && person.whole() && !person.candidate() &&
                    two_abreast(evidence.finder, core->blob, left, right) && steps(left, evidence) &&
                    steps(right, evidence);
  person.paired_s = pair ? person.paired_s + elapsed : std::max(person.paired_s - elapsed, 0.0F);
  if (!pair || person.paired_s < kPairedS || count() == kMaxTracked) return;
  person.paired_s = 0;
  person.area /= 2;
  person.alone_s += 1;  // or they would be joined again as newcomers
  TrackState companion = person;
  companion.id = TrackState::kUnnamed;
  companion.leading = false;
  person.box = left.box();
  companion.box = right.box();
  core->owners |= add_person(companion);
}

// A moving part that nobody predicted joins the nearest person it could belong to, or starts a new one.
void Tracker::adopt_parts(Parts& parts) {
  for (int index = 0; index < count(); ++index) people_[index].seen = parts.of(index);
  for (Part& part : parts) {
    if (part.owners != 0 || part.recent == 0) continue;
    const auto gap = [&](int index) { return people_[index].rect().gap(part.rect); };
    int nearest = -1;
    for (int index = 0; index < count(); ++index) {
      if (could_adopt(people_[index], part, grid_) && (nearest < 0 || gap(index) < gap(nearest)))
        nearest = index;
    }
    const auto explains = [&](const TrackState& person) { return overshadows(person, part, grid_); };
    if (nearest >= 0) {
      people_[nearest].seen.add(part);
      part.owners = owner_bit(nearest);
    } else if (part.moves() && 3 * part.area >= smallest_person(grid_) &&
               std::none_of(people_.begin(), people_.end(), explains)) {
      part.owners = add_person(TrackState::first_seen(part, grid_));
    }
  }
}

void Tracker::merge_duplicates(Parts& parts, float elapsed) {
  for (TrackState& small : people_) {
    const auto completes = [&](const TrackState& large) {
      return large.area > small.area && stacked(large, small);
    };
    small.piece_s = std::any_of(people_.begin(), people_.end(), completes) ? small.piece_s + elapsed : 0;
  }
  for (int large = 0; large < count(); ++large) {
    for (int small = 0; small < count(); ++small) {
      TrackState& kept = people_[large];
      TrackState& dropped = people_[small];
      if (kept.merged || dropped.merged || std::pair(dropped.area, large) >= std::pair(kept.area, small))
        continue;
      const auto shared = [&](const Part& part) { return part.owned_by(large) && part.owned_by(small); };
      if (!same_person(kept, dropped, std::any_of(parts.begin(), parts.end(), shared), grid_)) continue;
      kept.take_over(dropped);
      dropped.merged = true;
      for (Part& part : parts) {
        if (part.owned_by(small)) part.owners = (part.owners & ~owner_bit(small)) | owner_bit(large);
      }
    }
  }
}

void Tracker::follow_alone(int index, const Parts& parts, const Evidence& evidence, float elapsed) {
  TrackState& person = people_[index];
  if (3 * person.seen.area < smallest_person(grid_)) return person.miss(elapsed);
  if (person.age_s == 0) return;
  Rect& rect = person.seen.rect;
  const Rect origin = person.departure.origin;
  if (rect.gap(origin) < 0) rect = without_ghost(rect, index, parts, evidence);
  const bool partial = !person.whole() && !person.departure.walking();
  person.at_side = grid_.at_side(rect);
  person.follow(partial ? find_unmoved_body(rect, rect.joined(origin), evidence) : Rect{}, elapsed);
}

bool Tracker::convincing(const TrackState& candidate) const {
  const Box& box = candidate.box;
  const int smallest = smallest_person(grid_);
  const bool big_enough = candidate.seen.area >= smallest &&
                          box.area() >= 5.5F * static_cast<float>(smallest) &&
                          std::min(box.width, box.height) >= 3;
  const bool barely_in_view = candidate.at_side && candidate.age_s < 1 && box.width < 0.4F * box.height;
  const auto could_own = [&](const TrackState& other) {
    return !other.whole() && !other.merged && other.area > candidate.area;
  };
  const bool limb = !candidate.whole() && std::any_of(people_.begin(), people_.end(), could_own);
  return big_enough && !barely_in_view && !candidate.scenery() && candidate.seen.moves() &&
         candidate.active_s >= (limb ? kConfirmLimbS : kConfirmS);
}

void Tracker::drop_and_rank() {
  const auto gone = [&](const TrackState& person) {
    return person.lost() || person.rect().within(grid_.bounds()).empty();
  };
  people_.erase(std::remove_if(people_.begin(), people_.end(), gone), people_.end());
  // An insertion sort: stable, so that ties fall alike everywhere, and free of allocation.
  const auto before = [](const TrackState& a, const TrackState& b) {
    return std::pair(!a.candidate(), a.prominence()) > std::pair(!b.candidate(), b.prominence());
  };
  for (auto next = people_.begin(); next != people_.end(); ++next) {
    std::rotate(std::upper_bound(people_.begin(), next, *next, before), next, next + 1);
  }
  for (TrackState& person : people_) person.leading = &person == &people_.front() && !person.candidate();
}

void Tracker::update(const Evidence& evidence, Parts& parts, bool steady, float elapsed) {
  grid_ = evidence.grid;
  for (TrackState& person : people_) person.predict(elapsed);
  claim_parts(people_, parts);
  crowd_.update(people_, parts, grid_, elapsed);
  // Backwards, so that the people whom these add are passed over.
  for (int index = count() - 1; index >= 0; --index) shed_strays(index, parts, elapsed);
  for (int index = count() - 1; index >= 0; --index) split_pair(index, parts, evidence, elapsed);
  adopt_parts(parts);
  merge_duplicates(parts, elapsed);

  Owners in_groups = 0;
  for (const Part& part : parts) in_groups |= part.shared() ? part.owners : 0;
  for (int index = 0; index < count(); ++index) {
    TrackState& person = people_[index];
    person.seen = parts.of(index);
    if ((in_groups & owner_bit(index)) != 0) person.last_seen = person.rect();
  }
  for (int index = 0; index < count(); ++index) {
    TrackState& person = people_[index];
    if (person.merged) continue;
    if ((in_groups & owner_bit(index)) != 0) {
      follow_in_group(index, people_, parts, evidence.finder, elapsed);
    } else {
      follow_alone(index, parts, evidence, elapsed);
    }
    if (steady && person.candidate() && convincing(person)) person.id = TrackState::kUnnamed;
  }
  drop_and_rank();
}

void Tracker::name_people(std::int64_t& last_id) {
  for (TrackState& person : people_) {
    if (person.id == TrackState::kUnnamed) person.id = ++last_id;
  }
}

void Tracker::name(const Rect& place, std::int64_t id) {
  for (TrackState& person : people_) {
    if (person.id == id) person.id = TrackState::kUnnamed;
  }
  const auto there = [&](const TrackState& person) {
    return !person.candidate() && 3 * person.rect().within(place).area() > person.rect().joined(place).area();
  };
  const auto found = std::find_if(people_.begin(), people_.end(), there);
  if (found != people_.end()) found->id = id;
}

}  // namespace harec
