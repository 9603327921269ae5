// One track: a steady box round its foreground, what the network and a caller have said of it, and the
// history that tells how far to trust it. Lengths are in cells.
#pragma once

#include <tuple>

#include "background/disturbance.hpp"
#include "tracking/body_box.hpp"
#include "tracking/body_shape.hpp"
#include "tracking/departure.hpp"
#include "tracking/detection.hpp"
#include "tracking/figure_template.hpp"
#include "tracking/parts.hpp"
#include "tracking/personhood.hpp"
#include "tracking/resting_place.hpp"

namespace harec {

enum class Stage : std::uint8_t {
  candidate,  // has not yet moved enough to be followed
  followed,   // is observed in the foreground, or coasts while `unseen_s` is above 0
  merged,     // into another track, and about to be dropped
};

struct TrackState {
  Stage stage = Stage::candidate;
  std::int64_t id = 0;  // given when it stops being a candidate
  Box box;              // round its foreground
  float velocity_x = 0;
  float velocity_y = 0;
  float area = 0;
  float activity = 0;  // recent movement
  float clutter = 0;   // the recent share of measurements that looked like foliage or light
  Departure departure;
  Appearance appearance;    // of its foreground, when last seen alone
  FigureTemplate likeness;  // the same
  Detection detection;
  Personhood personhood;
  BodyBox body;
  RestingPlace resting_place;

  bool at_side = false;  // cut by the picture's left or right when last seen alone
  bool leading = false;
  bool introduced = false;    // has been reported
  bool body_trusted = false;  // the network was not looking at several people
  bool unverified = false;    // restored, and its foreground has not shown since

  // The total time that it has:
  float age_s = 0;
  float active_s = 0;    // moved
  float alone_s = 0;     // had its own blobs, clear of the picture's sides
  float separate_s = 0;  // been well away from all others
  // For how long each has been so:
  float still_s = 0;
  float unseen_s = 0;               // it has no foreground
  float unsighted_s = INFINITY;     // nor does anything else show it where it stopped
  float shared_s = 0;               // it is in one blob with another
  float eclipsed_s = 0;             // which is too small for them both, or shows only one body
  float covered_s = 0;              // little shows of it in its resting place
  float unobstructed_s = INFINITY;  // nobody has stood between that and the camera
  float apart_s = 0;                // its blobs look like two people
  float paired_s = 0;               // its one blob does
  float piece_s = 0;                // it looks like a piece of another
  float unstudied_s = INFINITY;     // its appearance has not been updated
  float unframed_s = INFINITY;      // no screen has been sought round it

  Measurement seen;  // in this frame
  Rect core;         // the part of `seen` with the most size and movement
  Rect last_seen;
  // Among others who stay in one place, the last full figure that it showed. It bounds what can be its own.
  Rect home;
  Rect seen_still;  // the box in which the network has clearly seen a person, if nothing has changed since
  Rect range;       // everywhere it has been seen alone
  Rect screen;      // that it is a picture on, if any

  static TrackState first_seen(const Measurement& measurement, const Grid& grid);
  // For someone who is known of from elsewhere, and may not be in the foreground at all.
  static TrackState unseen(const Rect& place);

  Rect rect() const { return Rect::nearest(box); }
  bool candidate() const { return stage == Stage::candidate; }
  bool merged() const { return stage == Stage::merged; }
  bool pictured() const { return !screen.empty(); }
  bool person() const { return personhood.confirmed() && !pictured(); }
  bool down() const { return person() && personhood.down(); }
  bool whole() const { return departure.whole; }
  bool confined() const { return !whole() && !home.empty(); }
  // It has been a person, or a traveller, apart from all others: it is not a piece of anyone.
  bool distinct() const;
  // A person who is going nowhere, whatever the blob that they share may do.
  bool anchored() const;
  // Was clearly seen, and cannot have gone since: that would have shown in the foreground.
  bool stays_put() const { return !seen_still.empty() && (unseen_s == 0 || !whole()); }
  // At rest behind someone else, so that what moves in its box is not it.
  bool obstructed() const;
  bool scenery() const;
  // Whether the picture shows it, whatever a caller says.
  bool visible() const;
  bool lost(bool people_only) const;
  // Tracks are ordered by this, the greatest first.
  std::tuple<bool, bool, bool, float> rank() const;
  // A person's body, if the network has found it; else empty.
  Rect found_body() const;
  // Where its foreground must not be learnt as background.
  Rect territory() const;

  // Moves the box to where it should be by now.
  void predict(float elapsed);
  // Corrects the box from `seen`.
  void follow(float elapsed);
  // Corrects the box by a shift alone, when `seen` includes others.
  void nudge(float dx, float dy, float elapsed);
  // Adjusts the box gently, to what can be made out of it in a shared blob.
  void resize_to(const Rect& rect, float elapsed);
  void miss(float elapsed);
  // Lets time pass in which nothing could be seen.
  void go_blind(float elapsed);
  // Takes another box for the foreground's, and leaves the body where it is.
  void move_to(const Box& place);
  // Takes over a track that turned out to be another part of the same body.
  void take_over(const TrackState& part);
  void warp(const Warp& warp);

 private:
  void update_velocity(float since_seen);
  void note_movement(float elapsed);
};

// Each of them has a bit in Owners.
inline constexpr int kMaxTracked = 32;
using TrackStates = std::vector<TrackState>;

// Returns its bit, or none if there is no room. `tracks` has reserved that room, so references stay valid.
inline Owners add_track(TrackStates& tracks, const TrackState& track) {
  if (tracks.size() == kMaxTracked) return 0;
  tracks.push_back(track);
  return owner_bit(static_cast<int>(tracks.size()) - 1);
}

}  // namespace harec
