// Events that spoil the whole background at once: a light switched over part of the room, a nudged
// camera, a new resolution. The picture becomes the background again, except behind known people.
#pragma once

#include <array>

#include "harec/foreground.hpp"

namespace harec {

class DisturbanceWatch {
 public:
  enum class Verdict : std::uint8_t { calm, suspect, disturbed };

  void reset() { *this = {}; }
  // Movement that breaks out in much of the picture at once is suspect. It was a disturbance if it is over
  // by the next look, and someone close to the camera if it goes on.
  Verdict update(const Grid& grid, const Bytes& stillness, float elapsed);
  // For a disturbance that the caller has found.
  Verdict confirm();
  bool steady() const { return shaken_s_ == 0; }

 private:
  int count_outbreaks(const Grid& grid, const Bytes& stillness, int& stirring);

  static constexpr int kTilesASide = 8;
  static constexpr int kTiles = kTilesASide * kTilesASide;
  std::array<float, kTiles> busy_s_{};  // counts down after movement
  int suspect_tiles_ = 0;
  float shaken_s_ = 0;  // counts down after a disturbance
};

// Where a cell of the old picture is in the new one.
struct Warp {
  float scale_x = 1;
  float scale_y = 1;
  float shift_x = 0;
  float shift_y = 0;

  Box apply(const Box& box) const {
    return {box.x * scale_x + shift_x, box.y * scale_y + shift_y, box.width * scale_x, box.height * scale_y};
  }
};

// The shift, of a few cells at most, that best lays `expected` over `seen`.
Warp find_nudge(const Grid& grid, const Bytes& seen, const Bytes& expected);

// The old background, and where people hid it.
struct Backdrop {
  Grid grid;
  Bytes expected;
  Bytes hidden;
};

// Puts the backdrop back behind one person, in the light that now surrounds them.
void restore_behind(const Rect& person, const Backdrop& old, const Warp& warp, const Grid& grid,
                    const Bytes& image, Background& background);

}  // namespace harec
