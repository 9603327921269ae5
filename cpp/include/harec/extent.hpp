// Corrects the outline of someone who was in view when the background was learnt. Their foreground holds
// a ghost where they were, and lacks whatever they have not yet moved.
#pragma once

#include "harec/parts.hpp"

namespace harec {

// `rect` bounds the person's parts. Cuts off its left, right and top where their outline is a ghost's.
Rect without_ghost(const Rect& rect, int person, const Parts& parts, const Evidence& evidence);

// The row where a body ends that goes on, unmoved, below `rect`: rect.bottom if there is none.
int find_feet(const Rect& rect, const Grid& grid, const Bytes& luma);

}  // namespace harec
