// A ghost is foreground where something has left: the background still shows it, the picture does not.
// Its outline gives it away, being an edge in the background and none in the picture.
#pragma once

#include <vector>

#include "harec/foreground.hpp"

namespace harec {

// Someone seen to arrive where they are. Parts of them may look like ghosts, and are not.
struct Arrival {
  Rect rect;
  int area;
};

class GhostSweeper {
 public:
  void reset(const Grid& grid);
  // Absorbs the ghosts among the foreground that has stopped moving.
  void sweep(const WorkingImage& image, const std::vector<Arrival>& arrivals, Background& background,
             Foreground& foreground);

 private:
  struct Votes {
    int ghost = 0;
    int real = 0;
    int looks = 0;
  };

  void vote(const Bytes& seen, const Bytes& expected, const Foreground& foreground);

  Grid grid_;
  Bytes settled_;
  BlobFinder finder_;
  std::vector<Votes> votes_;
};

}  // namespace harec
