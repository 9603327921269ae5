#include "tracking/box_tracker.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/plane.hpp"

namespace harec {
namespace {

constexpr float kMemoryS = 1.0F;    // how long a detector may miss someone without their id changing
constexpr float kLeadBonus = 1.3F;  // in area: the most prominent person does not change on a near tie
constexpr float kReach = 0.6F;      // in box sizes, plus...
constexpr float kReachPerS = 2.0F;  // ...this for the time since the person was seen
constexpr float kVelocityLagS = 0.2F;

}  // namespace

BoxTracker::BoxTracker() {
  people_.reserve(std::size_t{3} * kMaxPeople);
  unmatched_.reserve(kMaxPeople + 1);
}

void BoxTracker::keep_largest(const std::vector<Box>& boxes, int frame_width, int frame_height) {
  unmatched_.clear();
  for (Box box : boxes) {
    if (!clip_to_frame(box, frame_width, frame_height)) continue;
    const auto smaller = [&](const Box& other) { return other.area() < box.area(); };
    unmatched_.insert(std::find_if(unmatched_.begin(), unmatched_.end(), smaller), box);
    if (unmatched_.size() > kMaxPeople) unmatched_.pop_back();
  }
}

// Pairs the person and the box that agree best, if any are within reach of each other.
bool BoxTracker::match_closest() {
  FollowedBox* best_person = nullptr;
  auto best_box = unmatched_.end();
  float best_cost = INFINITY;
  for (FollowedBox& person : people_) {
    if (person.seen) continue;
    const Box& last = person.track.box;
    for (auto box = unmatched_.begin(); box != unmatched_.end(); ++box) {
      const float size = std::max({last.width, last.height, box->width, box->height});
      const float dx = box->centre_x() - last.centre_x() - person.velocity_x * person.unseen_s;
      const float dy = box->centre_y() - last.centre_y() - person.velocity_y * person.unseen_s;
      const float distance = std::sqrt(dx * dx + dy * dy) / size;
      if (distance > kReach + kReachPerS * std::min(person.unseen_s, 0.3F)) continue;
      const float resize = (std::abs(box->width - last.width) + std::abs(box->height - last.height)) / size;
      const float cost = distance + resize / 2 + person.unseen_s / 4;
      if (cost < best_cost) {
        best_cost = cost;
        best_person = &person;
        best_box = box;
      }
    }
  }
  if (best_person == nullptr) return false;
  FollowedBox& person = *best_person;
  const float span = person.unseen_s + kVelocityLagS;
  const Box& last = person.track.box;
  person.velocity_x = (person.velocity_x * kVelocityLagS + best_box->centre_x() - last.centre_x()) / span;
  person.velocity_y = (person.velocity_y * kVelocityLagS + best_box->centre_y() - last.centre_y()) / span;
  person.track.box = *best_box;
  person.unseen_s = 0;
  person.seen = true;
  unmatched_.erase(best_box);
  return true;
}

void BoxTracker::rescale(float scale_x, float scale_y) {
  for (FollowedBox& person : people_) {
    Box& box = person.track.box;
    box = {box.x * scale_x, box.y * scale_y, box.width * scale_x, box.height * scale_y};
  }
}

void BoxTracker::wait(float elapsed) {
  for (FollowedBox& person : people_) {
    person.unseen_s += elapsed;
    person.seen = false;
  }
  const auto forgotten = [](const FollowedBox& person) { return person.unseen_s > kMemoryS; };
  people_.erase(std::remove_if(people_.begin(), people_.end(), forgotten), people_.end());
}

void BoxTracker::update(const std::vector<Box>& boxes, int frame_width, int frame_height, float elapsed,
                        std::int64_t& last_id, std::vector<Track>& tracks) {
  keep_largest(boxes, frame_width, frame_height);
  wait(elapsed);
  while (match_closest()) {
  }
  for (const Box& box : unmatched_) people_.push_back({{++last_id, box}, 0, 0, 0, true, false});

  const auto rank = [](const FollowedBox& person) {
    const float area = person.track.box.area() * (person.leading ? kLeadBonus : 1);
    return std::pair(person.seen ? -area : person.unseen_s, person.track.id);
  };
  std::sort(people_.begin(), people_.end(),
            [&](const FollowedBox& a, const FollowedBox& b) { return rank(a) < rank(b); });
  people_.resize(std::min(people_.size(), std::size_t{2} * kMaxPeople));
  for (FollowedBox& person : people_) {
    person.leading = &person == &people_.front();
    if (person.seen) tracks.push_back(person.track);
  }
}

}  // namespace harec
