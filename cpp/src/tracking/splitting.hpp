// Parts tracks that turn out to hold more than one body.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Also finds each track's core. New tracks are appended, while there is room.
void split_tracks(TrackStates& tracks, Parts& parts, const Evidence& evidence, float elapsed);

}  // namespace harec
