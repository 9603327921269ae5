// What shapes a person can make, as far as grouping pieces of foreground needs to know.
#pragma once

#include "imaging/blobs.hpp"

namespace harec {

bool upright(const Rect& rect);

// Whether the piece stands beside an upright body and is about as tall, and so is somebody else.
bool figure_beside(const Rect& body, const Rect& piece);

// Whether two pieces could be one fully visible body.
bool one_body(const Blob& a, const Blob& b);

// Whether they could be the moving parts of one person whose still parts are taken for background.
// `slack` scales the reach.
bool within_reach(const Rect& a, const Rect& b, const Grid& grid, float slack = 1);

// Whether a blob is two upright figures side by side, and if so where each is.
bool two_abreast(const BlobFinder& finder, int blob, Rect& left, Rect& right);

}  // namespace harec
