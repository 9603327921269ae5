// Compares a frame with the background: which cells are something else, and when each last moved.
// A change that could be light or shade (mild and smooth) counts only where firmer
// evidence encloses it.
#pragma once

#include "background/cast_shadows.hpp"

namespace harec {

// stillness() counts hundredths of a second, and stops at 255.
inline constexpr int kStillnessPerS = 100;

class Foreground {
 public:
  void reset(const Grid& grid);
  // `allowed` is 255 on every cell that may be foreground.
  void update(const Bytes& image, const Background& background, const Bytes& allowed, float elapsed);
  // For cells that the background has just absorbed.
  void erase(const Run& run);

  const Bytes& mask() const { return mask_; }
  // Every cell that differs from the background, shadows and specks included.
  const Bytes& changed() const { return changed_; }
  // Brightness less the background's, around 128.
  const Bytes& residual() const { return residual_; }
  // 0 on the cells that moved in this frame.
  const Bytes& stillness() const { return stillness_; }

 private:
  Grid grid_;
  Bytes residual_;  // brightness less the background's, around 128
  Bytes anchor_;    // the residual when the cell last moved, so that slow movement adds up at any frame rate
  Bytes changed_;
  Bytes firm_;
  Bytes scratch_;
  Bytes mask_;
  Bytes stillness_;
  ShadowTrimmer shadows_;
  float spare_ticks_ = 0;
  float spare_drift_ = 0;
};

}  // namespace harec
