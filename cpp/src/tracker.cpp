#include "harec/tracker.hpp"

#include <cmath>

namespace harec {
namespace {

constexpr int kRecent = kStillnessPerS / 2;
constexpr float kConfirmS = 0.075F;

std::uint32_t bit(int index) { return std::uint32_t{1} << index; }
bool several(std::uint32_t owners) { return (owners & (owners - 1)) != 0; }

Blob outline(const Person& person) { return {person.rect(), static_cast<int>(person.area)}; }

bool same_person(const Person& large, const Person& small, bool touching, const Grid& grid) {
  const float size = std::max(large.box.width, large.box.height);
  const bool together = std::abs(large.velocity_x - small.velocity_x) < 0.5F * size;
  const bool walking = std::max(std::abs(large.heading_s), std::abs(small.heading_s)) > 0.4F;
  if (!large.whole && !small.whole && !walking && within_reach(large.core, small.core, grid)) return true;
  const bool fits = one_body(outline(large), outline(small));
  if (small.id == 0 || large.id == 0) return touching || fits;
  if (small.active_s < 0.4F) return fits;
  if (!touching || small.still_s > 1) return false;
  const bool minor = small.area < 0.3F * large.area;
  if (minor && !small.whole && small.age_s < 2) return true;
  const bool figures = upright(large.rect()) && upright(small.rect()) && !minor;
  return together && std::min(large.shared_s, small.shared_s) > (figures ? 3 : 0.6F) && fits;
}

}  // namespace

Tracker::Tracker() {
  people_.reserve(kMaxTracked);
  parts_.reserve(kMaxParts + 1);
}

void Tracker::warp(const Warp& warp) {
  for (Person& person : people_) {
    person.box = warp.apply(person.box);
    person.origin = person.last_seen = person.rect();
    person.area *= warp.scale_x * warp.scale_y;
    person.velocity_x *= warp.scale_x;
    person.velocity_y *= warp.scale_y;
  }
}

// Keeps the largest blobs, the largest first.
void Tracker::collect_parts(const BlobFinder& finder, const Bytes& stillness) {
  sightings_.reserve(finder.blobs().capacity());
  sightings_.clear();
  for (const Blob& blob : finder.blobs()) sightings_.push_back({blob});
  for (const Run& run : finder.runs()) {
    const std::uint8_t* cells = stillness.data() + grid_.index(run.left, run.y);
    int moving = 0;
    int recent = 0;
    for (int x = 0; x < run.length(); ++x) {
      moving += cells[x] == 0 ? 1 : 0;
      recent += cells[x] < kRecent ? 1 : 0;
    }
    sightings_[run.blob].moving += moving;
    sightings_[run.blob].recent += recent;
  }
  parts_.clear();
  for (int blob = 0; blob < static_cast<int>(sightings_.size()); ++blob) {
    if (sightings_[blob].area >= 4) insert_by_area(parts_, Part{sightings_[blob], blob}, kMaxParts);
  }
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
    if (best != nullptr) best->owners |= bit(index);
  }
  for (Part& part : parts_) {
    if (part.owners != 0) continue;
    float best_share = 0.3F;
    for (int index = 0; index < count; ++index) {
      const Rect& rect = part.rect;
      const float share = ratio(people_[index].rect().grown(1).within(rect).area(), rect.area());
      if (share <= best_share) continue;
      best_share = share;
      part.owners = bit(index);
    }
  }
}

Sighting Tracker::sighting_of(int index) const {
  Sighting all;
  for (const Part& part : parts_) {
    if ((part.owners & bit(index)) != 0) all.add(part);
  }
  return all;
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
    if ((part.owners & bit(index)) != 0 && (core == nullptr || weight(part) > weight(*core))) core = &part;
  }
  if (core == nullptr) return;
  person.core = core->rect;
  Sighting body = *core;
  std::array<bool, kMaxParts> joined{};
  joined[core - parts_.data()] = true;
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Sighting& piece = parts_[i];
      if (joined[i] || parts_[i].owners != bit(index)) continue;
      const bool left_behind =
          piece.recent == 0 && 4 * body.recent > body.area && piece.rect.gap_x(body.rect) > 0;
      joined[i] = person.whole ? one_body(body, piece) && !left_behind
                               : one_body(body, piece) || within_reach(core->rect, piece.rect, grid_, 1.5F);
      if (joined[i]) body.add(piece);
    }
  }
  const bool apart = body.area < sighting_of(index).area;
  person.apart_s = apart ? person.apart_s + elapsed : 0;
  if (person.apart_s < 0.2F) return;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (joined[i] || parts_[i].owners != bit(index)) continue;
    parts_[i].owners = 0;
    const Sighting& piece = parts_[i];
    if (3 * piece.area < body.area || !piece.moves() || piece.area < smallest_person(grid_)) continue;
    Person companion = Person::first_seen(piece, grid_);
    companion.whole = person.whole;
    companion.velocity_x = person.velocity_x;
    companion.active_s = person.active_s;
    companion.heading_s = person.heading_s;
    companion.id = person.id == 0 ? 0 : ++*last_id_;
    const int added = add_person(companion);
    if (added >= 0) parts_[i].owners = bit(added);
    person.box = Person::first_seen(body, grid_).box;
    person.last_seen = body.rect;
    person.area = static_cast<float>(body.area);
  }
}

// Two people who came in side by side are one blob with two tall columns and a waist between them.
void Tracker::split_pair(int index, const BlobFinder& finder, float elapsed) {
  Person& person = people_[index];
  const auto is_core = [&](const Part& part) {
    return part.owners == bit(index) && part.rect.area() == person.core.area();
  };
  const auto part = std::find_if(parts_.begin(), parts_.end(), is_core);
  Rect left, right;
  const bool pair = part != parts_.end() && person.whole && person.id != 0 &&
                    std::abs(person.heading_s) > 0.3F && two_abreast(finder, part->blob, left, right);
  person.paired_s = pair ? person.paired_s + elapsed : std::max(person.paired_s - elapsed, 0.0F);
  if (person.paired_s < 0.25F || people_.size() == kMaxTracked) return;
  person.paired_s = 0;
  person.area /= 2;
  Person companion = person;
  companion.id = ++*last_id_;
  companion.leading = false;
  person.box = left.box();
  companion.box = right.box();
  part->owners |= bit(add_person(companion));
}

// A moving part that nobody predicted joins the nearest person it could belong to, or starts a new one.
void Tracker::adopt_parts() {
  for (int index = 0; index < static_cast<int>(people_.size()); ++index)
    people_[index].seen = sighting_of(index);
  for (Part& part : parts_) {
    const Sighting& piece = part;
    if (part.owners != 0 || piece.recent == 0) continue;
    int best = -1;
    bool beside_larger = false;
    for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
      const Person& person = people_[index];
      const int gap = person.rect().gap(piece.rect);
      const bool near = within_reach(person.core, piece.rect, grid_);
      const bool fits = person.seen.area == 0
                            ? ratio(gap, person.rect().longer_side()) < 0.5F && 4 * piece.area > person.area
                            : one_body(person.seen, piece);
      beside_larger = beside_larger || (near && static_cast<float>(piece.area) < 0.1F * person.area);
      if (!fits &&
          (person.whole || std::abs(person.heading_s) > 0.4F || !near || piece.area < 0.03F * person.area))
        continue;
      if (best < 0 || gap < people_[best].rect().gap(piece.rect)) best = index;
    }
    if (best >= 0) {
      people_[best].seen.add(piece);
    } else if (piece.moves() && !beside_larger && 3 * piece.area >= smallest_person(grid_)) {
      best = add_person(Person::first_seen(piece, grid_));
    }
    if (best >= 0) part.owners = bit(best);
  }
}

void Tracker::merge_duplicates() {
  const int count = static_cast<int>(people_.size());
  for (int large = 0; large < count; ++large) {
    for (int small = 0; small < count; ++small) {
      Person& kept = people_[large];
      Person& dropped = people_[small];
      if (kept.area < 0 || dropped.area < 0 || std::pair(dropped.area, large) >= std::pair(kept.area, small))
        continue;
      const Owners both = bit(large) | bit(small);
      const auto shared = [&](const Part& part) { return (part.owners & both) == both; };
      if (!same_person(kept, dropped, std::any_of(parts_.begin(), parts_.end(), shared), grid_)) continue;
      kept.take_over(dropped);
      dropped.area = -1;
      for (Part& part : parts_) {
        if ((part.owners & bit(small)) != 0) part.owners = (part.owners & ~bit(small)) | bit(large);
      }
    }
  }
}

// In a shared blob everyone keeps their size and course. Each edge of the blob corrects whoever is nearest
// it.
void Tracker::follow_shared(int index, float elapsed) {
  Person& person = people_[index];
  Owners group = 0;
  for (const Part& part : parts_) group |= (part.owners & bit(index)) != 0 ? part.owners : 0;
  Rect blob;
  for (const Part& part : parts_) blob = (part.owners & group) != 0 ? blob.joined(part.rect) : blob;
  Rect others;
  for (int other = 0; other < static_cast<int>(people_.size()); ++other) {
    if (other != index && (group & bit(other)) != 0) others = others.joined(people_[other].last_seen);
  }
  const auto correction = [](int start, int end, int others_start, int others_end, int blob_start,
                             int blob_end) {
    const bool first = start <= others_start || start < blob_start;
    const bool last = end >= others_end || end > blob_end;
    return static_cast<float>((first ? blob_start - start : 0) + (last ? blob_end - end : 0)) /
           (first && last ? 2 : 1);
  };
  const Rect rect = person.rect();
  person.nudge(correction(rect.left, rect.right, others.left, others.right, blob.left, blob.right),
               correction(rect.top, rect.bottom, others.top, others.bottom, blob.top, blob.bottom), elapsed);
}

void Tracker::update(const Grid& grid, const BlobFinder& finder, const Bytes& stillness, float elapsed,
                     std::int64_t& last_id) {
  grid_ = grid;
  last_id_ = &last_id;
  collect_parts(finder, stillness);
  for (Person& person : people_) person.predict(elapsed);
  claim_parts();
  for (int index = static_cast<int>(people_.size()) - 1; index >= 0; --index) shed_strays(index, elapsed);
  for (int index = static_cast<int>(people_.size()) - 1; index >= 0; --index)
    split_pair(index, finder, elapsed);
  adopt_parts();
  merge_duplicates();
  for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
    Person& person = people_[index];
    person.seen = sighting_of(index);
    const auto shared = [&](const Part& part) {
      return (part.owners & bit(index)) != 0 && several(part.owners);
    };
    person.sharing = std::any_of(parts_.begin(), parts_.end(), shared);
    if (person.sharing) person.last_seen = person.rect();
  }
  for (int index = 0; index < static_cast<int>(people_.size()); ++index) {
    Person& person = people_[index];
    if (person.area < 0) continue;
    if (person.sharing) {
      follow_shared(index, elapsed);
    } else if (3 * person.seen.area < smallest_person(grid)) {
      person.miss(elapsed);
    } else if (person.age_s > 0) {
      person.follow(elapsed);
    }
    const bool big_enough =
        person.seen.area >= smallest_person(grid) && std::min(person.box.width, person.box.height) >= 3;
    if (person.id == 0 && person.active_s >= kConfirmS && big_enough && person.clutter < 0.2F)
      person.id = ++last_id;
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
