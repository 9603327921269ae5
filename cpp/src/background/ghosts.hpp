// A ghost is foreground where something has left: the background still shows it, the picture does not.
// Its outline gives it away, being an edge in the background and none in the picture.
#pragma once

#include <vector>

#include "background/foreground.hpp"
#include "imaging/bytes.hpp"

namespace harec {

enum class Outline : std::uint8_t { unclear, real, ghost };

// Which of the two pictures has an edge between these cells.
inline Outline outline_between(int inside, int outside, const Bytes& seen, const Bytes& expected) {
  const int now = distance(seen[inside], seen[outside]);
  const int before = distance(expected[inside], expected[outside]);
  // Half as strong again, and two grey levels more for noise.
  const auto stronger = [](int edge, int other) { return 2 * edge > 3 * other + 4; };
  if (stronger(before, now)) return Outline::ghost;
  return stronger(now, before) ? Outline::real : Outline::unclear;
}

// Someone seen to arrive where they are. Parts of them may look like ghosts, and are not.
struct Arrival {
  Rect rect;
  int area;
};

class GhostSweeper {
 public:
  void reset(const Grid& grid);
  // Absorbs the ghosts among the foreground that has stopped moving.
  // A `young` background is likely to have people in it, so less evidence will do.
  void sweep(const Bytes& image, bool young, const std::vector<Arrival>& arrivals, Background& background,
             Foreground& foreground);

 private:
  struct Votes {
    int ghost = 0;
    int real = 0;
  };

  void vote(const Bytes& seen, const Bytes& expected, const Foreground& foreground);

  Grid grid_;
  Bytes settled_;
  BlobFinder finder_;
  std::vector<Votes> votes_;
};

}  // namespace harec
