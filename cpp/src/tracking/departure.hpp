// Whether someone has left the place where they were first seen. Until they have, the background may hold
// the rest of their body, and what is seen of them may be only an arm. Lengths are in cells.
#pragma once

#include "imaging/blobs.hpp"

namespace harec {

// What one look showed of a person.
struct Step {
  Blob seen;
  Rect last_seen;
  Rect core;  // the part of `seen` with the most size and movement
  float box_height;
  float elapsed;
  float since_seen;  // more than `elapsed` if they were missed
  bool confirmed;    // by the network
};

class Departure {
 public:
  Rect origin;
  // They came in from the side or have left `origin`, so their foreground is their whole body.
  bool whole = false;

  Departure() = default;
  Departure(const Rect& first, bool from_side) : origin(first), whole(from_side), last_core_(first) {}

  void update(const Step& step);
  // For a picture whose background has been learnt anew.
  void move_to(const Rect& place, float scale_y);
  // For someone who turns out to have been walking beside `other`.
  void share_course(const Departure& other);

  // They have kept going one way for longer than a limb swings.
  bool on_course() const { return std::abs(heading_s_) > kLongestSwingS; }
  bool may_be_limbs() const { return !whole && !on_course(); }

 private:
  static constexpr float kLongestSwingS = 0.6F;

  void follow_core(const Step& step);

  Rect last_core_;
  float tallest_ = 0;    // the box's greatest height so far
  float drift_ = 0;      // speed to the right that the core and the whole outline share
  float heading_s_ = 0;  // time for which they have drifted right, or left if negative
  float travel_ = 0;     // the distance covered in that time
  float stroll_ = 0;     // the core's own shift for as long as it has been one upright figure
};

}  // namespace harec
