// One tracked person: a steady box, and the history that says how far to trust them. Lengths are in cells.
#pragma once

#include "harec/body.hpp"
#include "harec/parts.hpp"

namespace harec {

struct Person {
  static constexpr std::int64_t kUnnamed = -1;

  std::int64_t id = 0;  // 0 until they have moved enough to be a person, then kUnnamed until first reported
  Box box;
  Rect origin;  // where they were first seen: the only place that their ghost can be
  float velocity_x = 0;
  float velocity_y = 0;
  float area = 0;
  float age_s = 0;
  float active_s = 0;  // total time spent moving
  float still_s = 0;
  float unseen_s = 0;
  float shared_s = 0;  // time spent in one blob with somebody else
  float apart_s = 0;   // time for which their blobs have looked like two people
  float paired_s = 0;  // time for which their one blob has
  float alone_s = 0;   // total time seen clear of others and of the picture's sides
  float piece_s = 0;   // time for which they have looked like a piece of somebody else
  bool entering = false;
  float activity = 0;  // recent movement, in cells
  float clutter = 0;   // the recent share of sightings that looked like foliage
  // Came in from the edge or has left their first place. Until then the background may hold the rest of
  // their body, and what is seen of them may be only an arm.
  bool whole = false;
  bool walking = false;  // upright and clear of where they were, though perhaps not yet whole
  bool leading = false;

  Sighting seen;  // in this frame
  Rect core;      // the part of `seen` with the most size and movement
  Rect unmoved;   // the rest of their body, if it can be made out below `seen`
  Rect last_seen;
  Rect last_core;
  float rooted_s = 0;
  float stroll = 0;
  float drift = 0;      // the core's speed to the right
  float tallest = 0;    // the box's greatest height so far
  float heading_s = 0;  // time for which they have kept going right, or left if negative
  float travel = 0;     // how far they have gone in that time
  bool sharing = false;

  static Person first_seen(const Sighting& sighting, const Grid& grid);

  Rect rect() const { return Rect::nearest(box); }
  float prominence() const;
  bool lost() const;

  // Moves the box to where they should be by now.
  void predict(float elapsed);
  // Corrects the box from `seen`.
  void follow(float elapsed);
  // Corrects the box by a shift alone, when `seen` includes other people.
  void nudge(float dx, float dy, float elapsed);
  // Adjusts the size gently, to what can be made out of them in a shared blob.
  void resize_to(const Rect& rect, float elapsed);
  // `found` is the part of their body that lies unmoved below `seen`, or empty.
  void note_unmoved(const Rect& found, float elapsed);
  void miss(float elapsed);
  // Takes over a track that turned out to be another part of this person.
  void take_over(const Person& part);

 private:
  void note_movement(float elapsed);
};

}  // namespace harec
