// Gives each blob to the people whose predicted boxes lie over it.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Each person claims the part that fills most of their box, so people who touch share one. The other parts
// go to the box that holds most of them, or to nobody.
void claim_parts(const TrackStates& people, Parts& parts);

}  // namespace harec
