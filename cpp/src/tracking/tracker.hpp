// Turns blobs into people. A person may be several blobs (two arms, or a body behind a table), and a blob
// may be several people (a crossing). Each look gives out the blobs, regroups them, then moves the boxes.
#pragma once

#include "tracking/crowd.hpp"
#include "tracking/track_state.hpp"

namespace harec {

class Tracker {
 public:
  Tracker() { people_.reserve(kMaxTracked); }

  void reset();
  // Carries everyone over to a picture that has shifted or changed size.
  void warp(const Warp& warp);
  // Sets the owners of `parts`. Nobody new is accepted unless the camera is `steady`.
  void update(const Evidence& evidence, Parts& parts, bool steady, float elapsed);
  // Gives ids, counting on from `last_id`, to the people who have none yet.
  void name_people(std::int64_t& last_id);
  // Gives this id to whoever is in this place, and to nobody else.
  void name(const Rect& place, std::int64_t id);

  // The most prominent first. Includes those not yet, or not now, worth reporting.
  const TrackStates& people() const { return people_; }

 private:
  int count() const { return static_cast<int>(people_.size()); }
  Owners add_person(const TrackState& person);
  void shed_strays(int index, Parts& parts, float elapsed);
  void part_company(int index, const Blob& body, Part& stray);
  void split_pair(int index, Parts& parts, const Evidence& evidence, float elapsed);
  void adopt_parts(Parts& parts);
  void merge_duplicates(Parts& parts, float elapsed);
  void follow_alone(int index, const Parts& parts, const Evidence& evidence, float elapsed);
  bool convincing(const TrackState& candidate) const;
  void drop_and_rank();

  Grid grid_;
  TrackStates people_;
  Crowd crowd_;
};

}  // namespace harec
