// One tracked person: a steady box, and the history that says how far to trust them. Lengths are in cells.
#pragma once

#include "background/disturbance.hpp"
#include "tracking/body_shape.hpp"
#include "tracking/departure.hpp"
#include "tracking/parts.hpp"

namespace harec {

struct TrackState {
  static constexpr std::int64_t kCandidate = 0;  // has not yet moved enough to be a person
  static constexpr std::int64_t kUnnamed = -1;   // has, and gets an id when first reported

  std::int64_t id = kCandidate;
  Box box;
  float velocity_x = 0;
  float velocity_y = 0;
  float area = 0;
  float activity = 0;  // recent movement
  float clutter = 0;   // the recent share of measurements that looked like foliage or light
  Departure departure;
  bool at_side = false;  // cut by the picture's left or right when last seen alone
  bool leading = false;
  bool merged = false;  // into somebody else, and about to be dropped

  float age_s = 0;
  float active_s = 0;  // total time spent moving
  float alone_s = 0;   // total time seen clear of others and of the picture's sides
  // For how long each has been so:
  float still_s = 0;
  float unseen_s = 0;
  float shared_s = 0;  // in one blob with somebody else
  float apart_s = 0;   // their blobs look like two people
  float paired_s = 0;  // their one blob does
  float piece_s = 0;   // they look like a piece of somebody else

  Measurement seen;  // in this frame
  Rect core;         // the part of `seen` with the most size and movement
  Rect last_seen;
  // Among others who stay in one place, the last full figure they showed. It bounds what can be theirs.
  Rect home;

  static TrackState first_seen(const Measurement& measurement, const Grid& grid);

  Rect rect() const { return Rect::nearest(box); }
  float size() const { return std::max(box.width, box.height); }
  bool candidate() const { return id == kCandidate; }
  bool whole() const { return departure.whole; }
  bool housed() const { return !whole() && !home.empty(); }
  bool scenery() const { return clutter > 0.2F; }
  bool visible() const;
  bool lost() const;
  float prominence() const;

  // Moves the box to where they should be by now.
  void predict(float elapsed);
  // Corrects the box from `seen` and from `unmoved`, the rest of their body if any was made out.
  void follow(const Rect& unmoved, float elapsed);
  // Corrects the box by a shift alone, when `seen` includes other people.
  void nudge(float dx, float dy, float elapsed);
  // Adjusts the box gently, to what can be made out of them in a shared blob.
  void resize_to(const Rect& rect, float elapsed);
  void miss(float elapsed);
  // Takes over a track that turned out to be another part of this person.
  void take_over(const TrackState& part);
  void warp(const Warp& warp);

 private:
  Rect with_unmoved(const Rect& found, float elapsed);
  void update_velocity(float since_seen);
  void note_movement(float elapsed);

  Rect unmoved_;
  float rooted_s_ = 0;  // rises while an unmoved body is found, and falls more slowly while none is
};

// Each of them has a bit in Owners.
inline constexpr int kMaxTracked = 32;
using TrackStates = std::vector<TrackState>;

}  // namespace harec
