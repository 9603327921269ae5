// Follows people whose blobs have run together. Each keeps their size and course, and each edge of the
// blob corrects whoever is nearest it.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// For everyone in the group, `last_seen` must be their predicted box.
void follow_in_group(int index, TrackStates& people, const Parts& parts, const BlobFinder& finder,
                     float elapsed);

}  // namespace harec
