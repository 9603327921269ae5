// A deep or sharp shadow is as firm a change as a person. It gives itself away by lying flat beside the
// feet of something upright, and by only dimming the floor, whose pattern goes on through it.
#pragma once

#include <array>
#include <vector>

#include "background/background.hpp"

namespace harec {

class ShadowTrimmer {
 public:
  void reset(const Grid& grid);
  // Takes cast shadows out of `mask`, and marks them kCastShadow in `changed`.
  void trim(const Bytes& image, const Background& background, Bytes& mask, Bytes& changed);

 private:
  // What sticks out on one side of a blob, at the height of its feet.
  struct Wing {
    int cells = 0;
    int relit = 0;  // within what light and shade can do to the floor
    int even = 0;   // relit as much as the cell to their left

    bool shadow() const;
  };
  struct Figure {
    Rect body;  // all that is above the feet
    std::array<Wing, 2> wings;
  };

  template <typename Visit>
  void for_each_wing_run(Visit visit);

  Grid grid_;
  BlobFinder finder_;
  std::vector<Figure> figures_;  // one for each blob
};

}  // namespace harec
