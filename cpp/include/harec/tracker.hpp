// Turns blobs into people. A person may be several blobs (two arms, or a body behind a table), and a blob
// may be several people (a crossing), so each blob is given to the people whose boxes predict it.
#pragma once

#include <vector>

#include "harec/disturbance.hpp"
#include "harec/person.hpp"

namespace harec {

class Tracker {
 public:
  Tracker();
  void reset() { people_.clear(); }
  // Carries everyone over to a picture that has shifted or changed size.
  void warp(const Warp& warp);
  // New ids count on from `last_id`.
  void update(const Grid& grid, const BlobFinder& finder, const Bytes& stillness, float elapsed,
              std::int64_t& last_id);

  // The most prominent first. Includes those not yet, or not now, worth reporting.
  const std::vector<Person>& people() const { return people_; }

 private:
  using Owners = std::uint32_t;  // a bit for each of people_
  static constexpr int kMaxTracked = 32;
  static constexpr int kMaxParts = 96;

  struct Part : Sighting {
    int blob = 0;
    Owners owners = 0;
  };

  void collect_parts(const BlobFinder& finder, const Bytes& stillness);
  void claim_parts();
  void shed_strays(int index, float elapsed);
  void split_pair(int index, const BlobFinder& finder, float elapsed);
  void adopt_parts();
  void merge_duplicates();
  void follow_shared(int index, float elapsed);
  Sighting sighting_of(int index) const;
  int add_person(const Person& person);

  Grid grid_;
  std::int64_t* last_id_ = nullptr;
  std::vector<Person> people_;
  std::vector<Part> parts_;
  std::vector<Sighting> sightings_;
};

}  // namespace harec
