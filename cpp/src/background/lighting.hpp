// What a few hundred sample cells say about the whole picture: how its light has changed since the
// background was learnt, how noisy it is, and whether there is a picture at all.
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

// How much there is to see, in grey levels.
struct Contrast {
  int highlight = 0;
  int spread = 0;
  int broad_spread = 0;  // of the middle half, which one person does not affect

  bool black() const;
  // True if nearly all the detail of `usual` has gone, as when something covers the lens.
  bool blank_beside(const Contrast& usual) const;
};

// Whether something the size of a person stands out of a black picture, away from where captions go.
bool has_bright_spot(const Grid& grid, const Bytes& luma);

Contrast measure_contrast(const Grid& grid, const Bytes& luma);

}  // namespace harec
