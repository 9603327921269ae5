// Follows people whose blobs have run together. Each keeps their size and course, and each edge of the
// blob corrects whoever is nearest it.
#pragma once

#include "harec/person.hpp"

namespace harec {

// For everyone in the group, `last_seen` must be their predicted box.
void follow_in_group(int index, People& people, const Parts& parts, const BlobFinder& finder, float elapsed);

}  // namespace harec
