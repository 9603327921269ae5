// Corrects the outline of someone who was in view when the background was learnt. Their foreground holds
// a ghost where they were, and lacks whatever they have not yet moved.
#pragma once

#include "tracking/parts.hpp"

namespace harec {

// `rect` bounds the person's parts. Cuts off its left, right and top where their outline is a ghost's.
Rect without_ghost(const Rect& rect, int person, const Parts& parts, const Evidence& evidence);

// The part of a body that goes on, unmoved, below `rect`. Empty if there is none. `swept` holds
// the moving parts now and when they were first seen.
Rect find_unmoved_body(const Rect& rect, const Rect& swept, const Evidence& evidence);

}  // namespace harec
