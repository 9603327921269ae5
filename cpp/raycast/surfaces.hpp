// Draws solids over a picture, hiding what lies behind them.
#pragma once

#include <vector>

#include "geometry.hpp"

namespace raycast {

inline constexpr int kTextureSide = 64;

// Packed rows. `depth` is the distance along the camera's forward axis.
struct Canvas {
  float* levels;
  float* depth;
  int width;
  int height;
};

// Square tiles of values about 0.
struct TextureBank {
  const float* tiles;
  int count;
};

// The pixels that show one solid; right and bottom are excluded.
struct Coverage {
  int pixels, left, top, right, bottom;
};

// Writes one Coverage for each solid.
void draw(const Solid* solids, int count, const Camera& camera, const Lamp& lamp, const TextureBank& textures,
          const Canvas& canvas, Coverage* coverage);

}  // namespace raycast
