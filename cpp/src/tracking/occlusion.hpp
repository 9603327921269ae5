// Follows people whose blobs have run together. Each keeps their size and course. Their picture is sought
// near by, and each edge of the blob corrects whoever is nearest it.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Moves every track that shares a part. `seen` is up to date.
void follow_groups(TrackStates& tracks, const Parts& parts, const Evidence& evidence, float elapsed);

// Notes who is at rest behind someone else.
void note_obstruction(TrackStates& tracks, const Evidence& evidence, float elapsed);

}  // namespace harec
