// Whether several people in view have not left their first places. With one, anything that moves near them is
// taken for a limb. That must not be assumed in company.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

class Crowd {
 public:
  // `parts` have been claimed by `people`.
  void update(const TrackStates& people, const Parts& parts, const Grid& grid, float elapsed);

  bool present() const { return evidence_s_ >= kEnoughS; }
  // Whether this is a body from head to foot, going by the size of those seen together.
  bool full_figure(const Blob& blob) const;

 private:
  static constexpr float kEnoughS = 0.2F;

  float evidence_s_ = 0;  // rises while two figures are in view, and falls slowly otherwise
  float figure_height_ = 0;
};

}  // namespace harec
