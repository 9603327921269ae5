// Events that spoil the whole background at once: a light switched over part of the room, a nudged
// camera, a new resolution. The picture becomes the background again, except behind known people.
#pragma once

#include <array>

#include "background/foreground.hpp"

namespace harec {

// Where a cell of the old picture is in the new one.
struct Warp {
  float scale_x = 1;
  float scale_y = 1;
  float shift_x = 0;
  float shift_y = 0;

  static Warp between(const Grid& from, const Grid& to) {
    return {ratio(to.frame_width * from.step, from.frame_width * to.step),
            ratio(to.frame_height * from.step, from.frame_height * to.step)};
  }

  Box apply(const Box& box) const {
    return {box.x * scale_x + shift_x, box.y * scale_y + shift_y, box.width * scale_x, box.height * scale_y};
  }
};

enum class Verdict : std::uint8_t { calm, suspect, disturbed };

struct Disturbance {
  Verdict verdict = Verdict::calm;
  Warp nudge;
};

// Movement that breaks out in much of the picture at once is suspect. It is a disturbance if the picture
// has shifted or if nearly all of it stirs, and otherwise someone close to the camera.
class DisturbanceWatch {
 public:
  void reset() { *this = {}; }
  Disturbance update(const Grid& grid, const Bytes& seen, const Bytes& expected, const Bytes& stillness,
                     float elapsed);
  bool steady() const { return shaken_s_ == 0; }

 private:
  static constexpr int kTilesASide = 8;
  static constexpr int kTiles = kTilesASide * kTilesASide;

  struct TileCounts {
    int stirring = 0;
    int outbreaks = 0;  // those that were quiet until now
  };
  TileCounts survey(const Grid& grid, const Bytes& stillness, float elapsed);

  std::array<float, kTiles> busy_s_{};  // counts down after movement
  float shaken_s_ = 0;                  // counts down after a disturbance
  bool suspected_ = false;
};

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
