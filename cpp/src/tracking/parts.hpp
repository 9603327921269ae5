// Blobs as the tracker sees them: with their movement, how much they look like foliage, and their owners.
#pragma once

#include <vector>

#include "background/foreground.hpp"
#include "tracking/appearance.hpp"

namespace harec {

// All that is known of one frame.
struct Evidence {
  const Grid& grid;
  const Bytes& luma;
  const Background& background;
  const Foreground& foreground;
  const BlobFinder& finder;
};

// Some foreground: one blob, or all that one person has been given in a frame.
struct Measurement : Blob {
  int moving = 0;      // cells that moved in this frame
  int recent = 0;      // cells that moved in the last half second
  int reversals = 0;   // changes along a row between lighter and darker than the background
  int restless = 0;    // cells whose background never keeps still
  int edges = 0;       // cells where the background has an edge
  int kept = 0;        // those where it still shows
  int sharp_ends = 0;  // ends of runs where the difference from the background stops abruptly

  void add(const Measurement& other) {
    Blob::add(other);
    moving += other.moving;
    recent += other.recent;
    reversals += other.reversals;
    restless += other.restless;
    edges += other.edges;
    kept += other.kept;
    sharp_ends += other.sharp_ends;
  }
  bool moves() const { return moving >= 2 + area / 100; }
  // A row through a person crosses a few limbs; a row through foliage crosses many leaves.
  bool leafy() const;
  bool on_restless_ground() const;
  // Light and shade leave the background's pattern visible; a person hides it.
  bool see_through() const;
  // Light and shade also fade out, where a person has an outline.
  bool soft() const;
};

using Owners = std::uint32_t;  // a bit for each tracked person
inline Owners owner_bit(int person) { return Owners{1} << person; }
inline bool several(Owners owners) { return (owners & (owners - 1)) != 0; }

struct Part : Measurement {
  int blob = 0;
  Owners owners = 0;

  bool owned_by(int person) const { return (owners & owner_bit(person)) != 0; }
  Appearance appearance(const Evidence& evidence) const {
    return Appearance::of_blob(evidence.finder, blob, evidence.luma, evidence.grid);
  }
  bool shared() const { return several(owners); }
};

class Parts {
 public:
  static constexpr int kMax = 96;

  void reset(const Grid& grid, const BlobFinder& finder);
  // Keeps the largest blobs, the largest first, with no owners.
  void collect(const Evidence& evidence);

  int count() const { return static_cast<int>(parts_.size()); }
  Part& operator[](int index) { return parts_[index]; }
  auto begin() { return parts_.begin(); }
  auto end() { return parts_.end(); }
  auto begin() const { return parts_.begin(); }
  auto end() const { return parts_.end(); }

  // Whether the light has changed over too much of the picture to wait until it is learnt.
  bool show_new_light() const { return new_light_; }
  Measurement of(int person) const;
  // All who own any part of theirs.
  Owners group_of(int person) const;
  // Calls visit(run) for each run of this person's parts.
  template <typename Visit>
  void for_each_run_of(int person, const BlobFinder& finder, Visit visit) const {
    for (const Run& run : finder.runs()) {
      const int part = part_of_blob_[run.blob];
      if (part >= 0 && parts_[part].owned_by(person)) visit(run);
    }
  }

 private:
  void measure(const Evidence& evidence);

  bool new_light_ = false;
  Bytes traits_;
  std::vector<Part> parts_;
  std::vector<Measurement> measurements_;
  std::vector<std::int16_t> part_of_blob_;
};

}  // namespace harec
