// Joins tracks that turn out to be one body.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// The larger of each such pair takes over the smaller and its parts. The smaller is left at Stage::merged.
void merge_duplicates(TrackStates& tracks, Parts& parts, const Grid& grid, float elapsed);

// Notes for each track whether it is well away from the others, or hidden among them. `seen` is up to date.
void note_company(TrackStates& tracks, const Parts& parts, float elapsed);

}  // namespace harec
