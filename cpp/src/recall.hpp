// A scene to and from a Memory.
#pragma once

#include "motion_segmenter.hpp"

namespace harec {

Memory memory_of(const Grid& grid, const MotionSegmenter& segmenter, const Tracker& tracker);

// Throws std::invalid_argument for one that memory_of() cannot have made.
void check_memory(const Memory& memory);

// If `image` is of the remembered scene, restores its screens, and the people who are still in their places.
void take_up(const Memory& memory, const Grid& grid, const Bytes& image, const Bytes& allowed,
             MotionSegmenter& segmenter, Tracker& tracker);

}  // namespace harec
