// What someone looks like: how much of their upper and of their lower half has each brightness.
#pragma once

#include <array>

#include "imaging/blobs.hpp"

namespace harec {

class Appearance {
 public:
  // Of one blob's cells.
  static Appearance of_blob(const BlobFinder& finder, int blob, const Bytes& luma, const Grid& grid);
  // Of the middle of a box, which is mostly its person.
  static Appearance of_box(const Rect& rect, const Bytes& luma, const Grid& grid);

  bool known() const { return known_; }
  // From 0 for the same to 1 for nothing in common. It is 0 if either is not known.
  float distance(const Appearance& other) const;
  // Moves this share of the way towards `other`.
  void learn(const Appearance& other, float share);

 private:
  static constexpr int kLevelsABin = 24;
  static constexpr int kBins = 256 / kLevelsABin + 2;

  void count(const Rect& figure, const Rect& row, const Bytes& luma, const Grid& grid);
  void normalise();

  std::array<float, 2 * kBins> shares_{};
  bool known_ = false;
};

}  // namespace harec
