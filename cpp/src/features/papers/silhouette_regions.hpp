// A silhouette as runs of pixels, grouped into 8-connected regions. The shape descriptors work on
// these, so each reads the mask once however large it is.
#pragma once

#include <vector>

#include "harec/image.hpp"
#include "imaging/runs.hpp"

namespace harec {

class SilhouetteRegions {
 public:
  void find(const ImageView& silhouette);

  // In reading order.
  const std::vector<Run>& runs() const { return runs_; }
  // The pixels in the region that a run belongs to.
  int region_area(std::size_t run) const { return areas_[runs_[run].blob]; }
  int total_area() const { return total_area_; }

 private:
  void add_row(const ImageView& silhouette, int row);

  std::vector<Run> runs_;
  std::vector<int> areas_;  // by region
  int total_area_ = 0;
};

}  // namespace harec
