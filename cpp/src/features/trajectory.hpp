// How a person's box moves, in body lengths a second, and its shape. The seven values: the centre's
// rightward velocity; its sideways speed; the downward velocity of the top, then of the bottom; the
// growth of the width; the logarithm of width over height; and the height as a share of the body length.
// The body length is the box's longer side, remembered for a few seconds when the box shrinks.
#pragma once

#include <memory>

#include "features/descriptor.hpp"

namespace harec {

std::unique_ptr<Descriptor> make_trajectory();

}  // namespace harec
