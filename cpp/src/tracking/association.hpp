// Whether pieces of foreground, or two tracks, are one person, going by their shapes and their history.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Whether a piece that the person holds still belongs with `body`, which has grown from their `core`.
bool stays_with(const TrackState& person, const Measurement& core, const Blob& body, const Measurement& piece,
                const Grid& grid);

// Whether a piece that nobody predicted is more of this person.
bool could_adopt(const TrackState& person, const Measurement& piece, const Grid& grid);

// Whether it is a speck near them, such as their shadow, rather than somebody new.
bool overshadows(const TrackState& person, const Measurement& piece, const Grid& grid);

// One above the other, keeping pace, and no taller together than one body: a trunk and its legs.
bool stacked(const TrackState& large, const TrackState& small);

// `touching`: they share a blob.
bool same_person(const TrackState& large, const TrackState& small, bool touching, const Grid& grid);

}  // namespace harec
