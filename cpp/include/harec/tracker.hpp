// Turns blobs into people. A person may be several blobs (two arms, or a body behind a table), and a blob
// may be several people (a crossing), so each blob is given to the people whose boxes predict it.
#pragma once

#include <vector>

#include "harec/disturbance.hpp"
#include "harec/person.hpp"

namespace harec {

class Tracker {
 public:
  explicit Tracker(Parts& parts);
  void reset() { people_.clear(); }
  // Carries everyone over to a picture that has shifted or changed size.
  void warp(const Warp& warp);
  // Nobody new is accepted unless the camera is `steady`.
  void update(const Evidence& evidence, bool steady, float elapsed);
  // Gives ids, counting on from `last_id`, to the people who have none yet.
  void name_people(std::int64_t& last_id);
  // Gives this id to whoever is in this place, and to nobody else.
  void name(const Rect& place, std::int64_t id);

  // The most prominent first. Includes those not yet, or not now, worth reporting.
  const std::vector<Person>& people() const { return people_; }

 private:
  static constexpr int kMaxTracked = 32;

  void leave_group_for(Part& free);
  void claim_parts();
  void shed_strays(int index, float elapsed);
  void split_pair(int index, const BlobFinder& finder, float elapsed);
  void adopt_parts();
  void merge_duplicates(float elapsed);
  void follow_shared(int index, const BlobFinder& finder, float elapsed);
  int add_person(const Person& person);

  Grid grid_;
  std::vector<Person> people_;
  Parts& parts_;
};

}  // namespace harec
