// Gives each blob to the people whose predicted boxes lie over it.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Tracks and parts are matched one to one on position, size and appearance. A track left over claims the part
// that fills most of its box, so people who touch share one. A part left over goes to the box that holds it.
void claim_parts(const TrackStates& people, Parts& parts, const Evidence& evidence);

}  // namespace harec
