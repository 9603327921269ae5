// Whether a piece of foreground belongs to a track, going by their shapes, the track's history, and its body.
#pragma once

#include "tracking/track_state.hpp"

namespace harec {

// Whether the network has found the track's body, or its screen is known, and this piece cannot be part of
// it.
bool foreign(const TrackState& track, const Rect& piece, const Grid& grid);

// For a track that is confined: whether the piece can be its own.
bool near_home(const TrackState& track, const Rect& piece);

// Whether the piece is as near the track as another limb of the same body could be.
bool reaches(const TrackState& track, const Rect& piece, float area, const Grid& grid);

// Whether a piece that the track holds still belongs with `body`, which has grown from its core.
bool stays_with(const TrackState& track, const Blob& body, const Blob& piece, const Grid& grid);

// Whether a piece that no track predicted is more of this one.
bool could_adopt(const TrackState& track, const Measurement& piece, const Grid& grid);

// Whether it is a speck near the track, such as its shadow, rather than something new.
bool overshadows(const TrackState& track, const Measurement& piece, const Grid& grid);

// A piece with less than this share of a track's area is minor beside it.
inline constexpr float kMinorShare = 0.3F;

}  // namespace harec
