// What a few hundred sample cells say about the whole picture: how its light has changed since the
// background was learnt, and how noisy it is.
#pragma once

#include "imaging/plane.hpp"

namespace harec {

// The background's grey levels are in 64ths.
inline constexpr int kLevelShift = 6;
using Levels = Plane<std::int16_t>;

struct Lighting {
  float gain = 1;  // a background cell now looks like gain * level + offset
  float offset = 0;
  float noise = 0;  // typical distance of a background cell from that
  float brightness = 0;
};

// Cells in `foreground` are left out, and up to half of the rest may be wrong.
Lighting measure_lighting(const Grid& grid, const Bytes& luma, const Levels& background,
                          const Bytes& foreground);

}  // namespace harec
