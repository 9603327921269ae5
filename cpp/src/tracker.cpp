#include "harec/tracker.hpp"

#include <cmath>

#include "harec/extent.hpp"

namespace harec {
namespace {

constexpr float kConfirmS = 0.075F;

Blob outline(const Person& person) { return {person.rect(), static_cast<int>(person.area)}; }

// One above the other, keeping pace, and no taller together than one body: a trunk and its legs.
bool stacked(const Person& large, const Person& small) {
  const Rect a = large.rect();
  const Rect b = small.rect();
  const Rect both = a.joined(b);
  const auto height = static_cast<float>(both.height());
  return ratio(-a.gap_x(b), std::min(a.width(), b.width())) > 0.5F &&
         ratio(a.gap_y(b), both.height()) < 0.25F && ratio(both.height(), both.width()) < 4 &&
         ratio(a.height() + b.height(), both.height()) < 1.15F &&
         std::abs(large.velocity_x - small.velocity_x) < 0.25F * height;
}

bool same_person(const Person& large, const Person& small, bool touching, const Grid& grid) {
  const float size = std::max(large.box.width, large.box.height);
  const bool together = std::abs(large.velocity_x - small.velocity_x) < 0.5F * size;
  const bool walking = std::max(std::abs(large.heading_s), std::abs(small.heading_s)) > 0.6F;
  const bool minor = small.area < 0.3F * large.area;
  if (!large.whole && !small.whole && !walking &&
      within_reach(large.core, small.core, grid, minor ? 0.5F : 1))
    return true;
  const bool fits = one_body(outline(large), outline(small));
  if (small.id == 0 || large.id == 0) return touching || fits;
  if (small.active_s < 0.4F && fits) return true;
  if (small.piece_s > 0.3F && stacked(large, small)) return true;
  if (!touching) return false;
  // Pieces that came into view one by one have grown into one body.
  if (std::max(large.alone_s, small.alone_s) < 0.5F) return true;
  if (small.alone_s < 0.5F && ratio(large.rect().within(small.rect()).area(), small.rect().area()) > 0.7F)
    return true;
  if (small.still_s > 1) return false;
  if (minor && !small.whole && small.age_s < 2) return true;
  const bool figures = upright(large.rect()) && upright(small.rect()) && !minor;
  return together &&
         std::min(large.shared_s, small.shared_s) >
             (figures || std::min(large.alone_s, small.alone_s) > 1 ? 4 : 0.6F) &&
         fits;
}

}  // namespace

Tracker::Tracker(Parts& parts) : parts_(parts) { people_.reserve(kMaxTracked); }

void Tracker::warp(const Warp& warp) {
  for (Person& person : people_) {
    person.box = warp.apply(person.box);
    person.origin = person.last_seen = person.rect();
    person.rooted_s = 0;
    person.unmoved = {};
    person.tallest *= warp.scale_y;
    person.area *= warp.scale_x * warp.scale_y;
    person.velocity_x *= warp.scale_x;
    person.velocity_y *= warp.scale_y;
  }
}

// When a group breaks up, the piece that nobody claimed goes to the member it suits best.
void Tracker::leave_group_for(Part& free) {
  Part* group = nullptr;
  int leaver = 0;
  float least_cost = 0.8F;
  for (Part& part : parts_) {
    if (!part.shared()) continue;
    for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
      const Person& person = people_[index];
      if (!part.owned_by(index) || static_cast<float>(free.area) < 0.4F * person.area) continue;
      const Box place = free.rect.box();
      const float cost = (std::abs(place.centre_x() - person.box.centre_x()) +
                          std::abs(place.centre_y() - person.box.centre_y()) +
                          0.5F * std::abs(place.height - person.box.height)) /
                         std::max(person.box.width, person.box.height);
      if (cost >= least_cost) continue;
      least_cost = cost;
      leaver = index;
      group = &part;
    }
  }
  if (group == nullptr) return;
  group->owners &= ~owner_bit(leaver);
  free.owners = owner_bit(leaver);
}

// Each person claims the part that fills most of their box. Other parts go to the box that holds most of
// them.
void Tracker::claim_parts() {
  const int count = static_cast<int>(people_.size());
  for (int index = 0; index < count; ++index) {
    const Rect rect = people_[index].rect().grown(1);
    Part* best = nullptr;
    float best_cells = 0;
    for (Part& part : parts_) {
      const Sighting& sighting = part;
      const int overlap = rect.within(sighting.rect).area();
      // Someone hidden or gone does not latch on to a passer-by.
      if (people_[index].unseen_s > 0 && part.owners != 0 && 2 * overlap < rect.area()) continue;
      const float cells = static_cast<float>(sighting.area) * ratio(overlap, sighting.rect.area()) *
                          (sighting.recent == 0 && people_[index].still_s < 0.3F ? 0.3F : 1);
      if (cells <= best_cells) continue;
      best_cells = cells;
      best = &part;
    }
    if (best != nullptr) best->owners |= owner_bit(index);
  }
  for (Part& part : parts_) {
    if (part.owners == 0) leave_group_for(part);
    if (part.owners != 0) continue;
    float best_share = 0.3F;
    for (int index = 0; index < count; ++index) {
      const Rect& rect = part.rect;
      const float share = ratio(people_[index].rect().grown(1).within(rect).area(), rect.area());
      if (share <= best_share) continue;
      best_share = share;
      part.owners = owner_bit(index);
    }
  }
}

int Tracker::add_person(const Person& person) {
  if (people_.size() == kMaxTracked) return -1;
  people_.push_back(person);
  return static_cast<int>(people_.size()) - 1;
}

// Lets go of parts that no longer fit one body: a companion who walks off, or a chair left behind.
void Tracker::shed_strays(int index, float elapsed) {
  Person& person = people_[index];
  const Part* core = nullptr;
  const auto weight = [](const Part& part) { return part.area + 4 * part.recent; };
  for (const Part& part : parts_) {
    if (part.owned_by(index) && (core == nullptr || weight(part) > weight(*core))) core = &part;
  }
  if (core == nullptr) return;
  person.core = core->rect;
  Sighting body = *core;
  std::array<const Part*, Parts::kMax> strays{};
  auto end = strays.begin();
  for (const Part& part : parts_) {
    if (&part != core && part.owners == owner_bit(index)) *end++ = &part;
  }
  const bool lively = core->recent > 0.1F * core->area;
  const bool bulky = core->area > 0.3F * core->rect.area() && core->area > 0.5F * person.area &&
                     core->rect.longer_side() > 0.5F * person.origin.longer_side();
  const auto joins = [&](const Part* piece) {
    const bool below = piece->rect.gap_x(body.rect) < 0 &&
                       piece->rect.top + piece->rect.bottom > body.rect.top + body.rect.bottom;
    const bool left_behind = piece->recent <= 0 * piece->area && lively && (person.whole || bulky) &&
                             !below && piece->rect.gap(body.rect) > 0.02F * body.rect.longer_side();
    const bool fits =
        one_body(body, *piece) || (!person.whole && within_reach(core->rect, piece->rect, grid_, 1.5F));
    if (fits && !left_behind) body.add(*piece);
    return fits && !left_behind;
  };
  for (int pass = 0; pass < 2; ++pass) end = std::remove_if(strays.begin(), end, joins);
  const bool apart = body.area < parts_.of(index).area;
  person.apart_s = apart ? person.apart_s + elapsed : 0;
  if (person.apart_s < 0.2F) return;
  for (Part& piece : parts_) {
    if (std::find(strays.begin(), end, &piece) == end) continue;
    piece.owners = 0;
    if (piece.moves() && person.whole) person.box = body.rect.box();
    if ((upright(piece.rect) ? 10 : 3) * piece.area < body.area || !piece.moves() ||
        piece.area < smallest_person(grid_))
      continue;
    Person companion = Person::first_seen(piece, grid_);
    companion.whole = person.whole;
    companion.velocity_x = person.velocity_x;
    companion.active_s = person.active_s;
    companion.heading_s = person.heading_s;
    companion.id = person.id == 0 || 3 * piece.area < body.area ? 0 : Person::kUnnamed;
    const int added = add_person(companion);
    if (added >= 0) piece.owners = owner_bit(added);
    person.box = Person::first_seen(body, grid_).box;
    person.last_seen = body.rect;
    person.area = static_cast<float>(body.area);
  }
}

// Two people who came in side by side are one blob with two tall columns and a waist between them.
void Tracker::split_pair(int index, const BlobFinder& finder, float elapsed) {
  Person& person = people_[index];
  const auto is_core = [&](const Part& part) {
    return part.owners == owner_bit(index) && part.rect.area() == person.core.area();
  };
  const auto part = std::find_if(parts_.begin(), parts_.end(), is_core);
  Rect left, right;
  const bool pair =
      part != parts_.end() && person.whole && person.id != 0 && two_abreast(finder, part->blob, left, right);
  person.paired_s = pair ? person.paired_s + elapsed : std::max(person.paired_s - elapsed, 0.0F);
  if (person.paired_s < 0.25F || people_.size() == kMaxTracked) return;
  person.paired_s = 0;
  person.area /= 2;
  person.alone_s += 1;
  Person companion = person;
  companion.id = Person::kUnnamed;
  companion.leading = false;
  person.box = left.box();
  companion.box = right.box();
  part->owners |= owner_bit(add_person(companion));
}

// A moving part that nobody predicted joins the nearest person it could belong to, or starts a new one.
void Tracker::adopt_parts() {
  for (int index = 0; index < static_cast<int>(people_.size()); ++index)
    people_[index].seen = parts_.of(index);
  for (Part& part : parts_) {
    const Sighting& piece = part;
    if (part.owners != 0 || piece.recent == 0) continue;
    int best = -1;
    bool beside_larger = false;
    for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
      const Person& person = people_[index];
      const int gap = person.rect().gap(piece.rect);
      const bool near =
          within_reach(person.core, piece.rect, grid_, piece.area < 0.3F * person.area ? 0.5F : 1);
      const bool fits = person.seen.area == 0
                            ? ratio(gap, person.rect().longer_side()) < 0.5F && 4 * piece.area > person.area
                            : one_body(person.seen, piece);
      beside_larger = beside_larger || (near && static_cast<float>(piece.area) < 0.1F * person.area);
      if (!fits &&
          (person.whole || std::abs(person.heading_s) > 0.6F || !near || piece.area < 0.03F * person.area))
        continue;
      if (best < 0 || gap < people_[best].rect().gap(piece.rect)) best = index;
    }
    if (best >= 0) {
      people_[best].seen.add(piece);
    } else if (piece.moves() && !beside_larger && 3 * piece.area >= smallest_person(grid_)) {
      best = add_person(Person::first_seen(piece, grid_));
    }
    if (best >= 0) part.owners = owner_bit(best);
  }
}

void Tracker::merge_duplicates(float elapsed) {
  const int count = static_cast<int>(people_.size());
  for (Person& small : people_) {
    const auto above_or_below = [&](const Person& large) {
      return large.area > small.area && stacked(large, small);
    };
    small.piece_s = std::any_of(people_.begin(), people_.end(), above_or_below) ? small.piece_s + elapsed : 0;
  }
  for (int large = 0; large < count; ++large) {
    for (int small = 0; small < count; ++small) {
      Person& kept = people_[large];
      Person& dropped = people_[small];
      if (kept.area < 0 || dropped.area < 0 || std::pair(dropped.area, large) >= std::pair(kept.area, small))
        continue;
      const Owners both = owner_bit(large) | owner_bit(small);
      const auto shared = [&](const Part& part) { return (part.owners & both) == both; };
      if (!same_person(kept, dropped, std::any_of(parts_.begin(), parts_.end(), shared), grid_)) continue;
      kept.take_over(dropped);
      dropped.area = -1;
      for (Part& part : parts_) {
        if (part.owned_by(small)) part.owners = (part.owners & ~owner_bit(small)) | owner_bit(large);
      }
    }
  }
}

// In a shared blob everyone keeps their size and course. Each edge of the blob corrects whoever is nearest
// it.
void Tracker::follow_shared(int index, const BlobFinder& finder, float elapsed) {
  Person& person = people_[index];
  Owners group = 0;
  for (const Part& part : parts_) group |= part.owned_by(index) ? part.owners : 0;
  Rect blob;
  for (const Part& part : parts_) blob = (part.owners & group) != 0 ? blob.joined(part.rect) : blob;
  Rect others;
  Rect lane = blob;  // the columns that are this person's rather than a neighbour's
  const Rect own = person.last_seen;
  for (int other = 0; other < static_cast<int>(people_.size()); ++other) {
    if (other == index || (group & owner_bit(other)) == 0) continue;
    const Rect& next = people_[other].last_seen;
    others = others.joined(next);
    if (ratio(-own.gap_x(next), std::min(own.width(), next.width())) > 0.45F) lane.bottom = lane.top;
    if (next.left < own.left) lane.left = std::max(lane.left, (next.right + own.left) / 2);
    if (next.left > own.left) lane.right = std::min(lane.right, (own.right + next.left + 1) / 2);
  }
  Blob slice;
  parts_.for_each_run_of(index, finder, [&](const Run& run) {
    const Rect cells = run.rect().within(lane);
    if (run.left <= (own.left + own.right) / 2 + 1 && run.right >= (own.left + own.right) / 2)
      slice.add({cells, cells.area(), 1});
  });
  if (upright(slice.rect) && upright(own) && ratio(slice.rect.height(), own.height()) < 1.3F &&
      ratio(own.height(), slice.rect.height()) < 1.4F) {
    person.resize_to(slice.rect, elapsed);
  }
  const auto correction = [](int start, int end, int others_start, int others_end, int blob_start,
                             int blob_end) {
    // A box that sticks out is pushed in firmly. One that falls short is drawn out gently, or two people
    // who pass would bounce off each other.
    const float first = start < blob_start ? 1 : start <= others_start ? 0.6F : 0;
    const float last = end > blob_end ? 1 : end >= others_end ? 0.6F : 0;
    return (first * static_cast<float>(blob_start - start) + last * static_cast<float>(blob_end - end)) /
           (first > 0 && last > 0 ? 2 : 1);
  };
  const Rect rect = person.rect();
  person.nudge(correction(rect.left, rect.right, others.left, others.right, blob.left, blob.right),
               correction(rect.top, rect.bottom, others.top, others.bottom, blob.top, blob.bottom), elapsed);
}

void Tracker::name_people(std::int64_t& last_id) {
  for (Person& person : people_) {
    if (person.id == Person::kUnnamed) person.id = ++last_id;
  }
}

void Tracker::name(const Rect& place, std::int64_t id) {
  bool found = false;
  for (Person& person : people_) {
    if (person.id == id) person.id = Person::kUnnamed;
    if (found || person.id == 0 ||
        3 * person.rect().within(place).area() <= person.rect().joined(place).area())
      continue;
    person.id = id;
    found = true;
  }
}

void Tracker::update(const Evidence& evidence, bool steady, float elapsed) {
  const Grid& grid = evidence.grid;
  const BlobFinder& finder = evidence.finder;
  grid_ = grid;
  for (Person& person : people_) person.predict(elapsed);
  claim_parts();
  for (int index = static_cast<int>(people_.size()) - 1; index >= 0; --index) shed_strays(index, elapsed);
  for (int index = static_cast<int>(people_.size()) - 1; index >= 0; --index)
    split_pair(index, finder, elapsed);
  adopt_parts();
  merge_duplicates(elapsed);
  for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
    Person& person = people_[index];
    person.seen = parts_.of(index);
    const auto shared = [&](const Part& part) { return part.owned_by(index) && part.shared(); };
    person.sharing = std::any_of(parts_.begin(), parts_.end(), shared);
    if (person.sharing) person.last_seen = person.rect();
  }
  for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
    Person& person = people_[index];
    if (person.area < 0) continue;
    if (person.sharing) {
      follow_shared(index, finder, elapsed);
    } else if (3 * person.seen.area < smallest_person(grid)) {
      person.miss(elapsed);
    } else if (person.age_s > 0) {
      if (person.seen.rect.gap(person.origin) < 0 && 1)
        person.seen.rect = without_ghost(person.seen.rect, index, parts_, evidence);
      person.note_unmoved(
          person.whole || person.walking
              ? Rect{}
              : find_unmoved_body(person.seen.rect, person.seen.rect.joined(person.origin), evidence),
          elapsed);
      person.entering = person.seen.rect.left == 0 || person.seen.rect.right == grid.width;
      person.follow(elapsed);
    }
    const bool big_enough = person.seen.area >= smallest_person(grid) &&
                            person.box.area() >= 5.5F * static_cast<float>(smallest_person(grid)) &&
                            std::min(person.box.width, person.box.height) >= 3;
    // Limbs of someone in view from the start take a moment to join up.
    const auto outranks = [&](const Person& other) { return !other.whole && other.area > person.area; };
    const bool limb = !person.whole && std::any_of(people_.begin(), people_.end(), outranks);
    const bool sliver = person.entering && person.age_s < 1 && person.box.width < 0.4F * person.box.height;
    if (steady && !sliver && person.id == 0 && person.seen.moves() &&
        person.active_s >= (limb ? 0.3F : kConfirmS) && big_enough && person.clutter < 0.2F)
      person.id = Person::kUnnamed;
  }
  const auto gone = [&](const Person& person) {
    return person.area < 0 || person.lost() || person.rect().within(grid.bounds()).empty();
  };
  people_.erase(std::remove_if(people_.begin(), people_.end(), gone), people_.end());
  // An insertion sort: stable, so that ties fall alike everywhere, and free of allocation.
  const auto before = [](const Person& a, const Person& b) {
    return std::pair(a.id != 0, a.prominence()) > std::pair(b.id != 0, b.prominence());
  };
  for (auto next = people_.begin(); next != people_.end(); ++next) {
    std::rotate(std::upper_bound(people_.begin(), next, *next, before), next, next + 1);
  }
  for (Person& person : people_) person.leading = &person == &people_.front() && person.id != 0;
}

}  // namespace harec
