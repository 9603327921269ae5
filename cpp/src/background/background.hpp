// What the empty scene looks like: a level and a restlessness for each cell. The levels keep the light
// they were learnt in and are relit for each frame, so cells hidden behind a person follow the light too.
#pragma once

#include "background/lighting.hpp"
#include "imaging/blobs.hpp"

namespace harec {

// Marks a changed cell that is neither foreground nor learnt, as it will soon be back to what it was.
inline constexpr std::uint8_t kCastShadow = 1;

class Background {
 public:
  // Takes the whole picture as background.
  void reset(const Grid& grid, const Bytes& image);
  // Brings expected() to this frame's light.
  void relight(const Bytes& image, const Bytes& foreground);
  // Moves towards the picture and renews tolerance(). `changed` cells that are not `foreground` are light
  // and shade, and are learnt quickly. `held` cells belong to people, and are not learnt.
  void learn(const Bytes& image, const Bytes& changed, const Bytes& foreground, const Bytes& held,
             float elapsed);
  // Takes these cells as background at once.
  void absorb(const Bytes& image, const Run& run);
  // Sets what is behind a person, in this frame's light.
  void assume(int index, int value);

  const Bytes& expected() const { return expected_; }
  // How far a cell's brightness may be from expected() and still be background.
  const Bytes& tolerance() const { return tolerance_; }
  // The part of tolerance() that is owed to movement in the background itself.
  const Bytes& unrest() const { return unrest_; }

 private:
  void take_as_levels(const Bytes& image);
  void renew_tolerance();

  Grid grid_;
  Levels levels_;
  Levels restlessness_;  // mean distance from the expected brightness
  Bytes expected_;
  Bytes tolerance_;
  Bytes unrest_;
  Lighting light_;
  float noise_ = 0;  // that tolerance_ allows for
  bool noise_known_ = false;
};

}  // namespace harec
