// Parts tracks that turn out to hold more than one body.
#pragma once

#include "tracking/crowd.hpp"

namespace harec {

// Also finds each track's core. New tracks are appended, while there is room.
void split_tracks(TrackStates& tracks, Parts& parts, const Crowd& crowd, const Evidence& evidence,
                  float elapsed);

}  // namespace harec
