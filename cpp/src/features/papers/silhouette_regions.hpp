// A silhouette as runs of pixels, grouped into 8-connected regions. The shape descriptors work on
// these, so each reads the mask once however large it is.
#pragma once

#include <vector>

#include "features/papers/moments.hpp"
#include "harec/image.hpp"

namespace harec {

class SilhouetteRegions {
 public:
  void find(const ImageView& silhouette);

  // In reading order.
  const std::vector<PixelRun>& runs() const { return runs_; }
  // The pixels in the region that a run belongs to.
  int region_area(std::size_t run) const { return areas_[leaders_[run]]; }
  int total_area() const { return total_area_; }

 private:
  void add_row(const ImageView& silhouette, int row);
  int leader_of(int run);

  std::vector<PixelRun> runs_;
  std::vector<int> leaders_;  // for each run, the first run of its region
  std::vector<int> areas_;    // by leader
  int total_area_ = 0;
};

}  // namespace harec
