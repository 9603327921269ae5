// The one tracker. Foreground proposes tracks and moves them, the body network confirms and corrects them,
// and a caller's boxes overrule both. A body may be several blobs (two arms, or a trunk behind a table), and
// a blob may be several bodies (a crossing). Each update gives out the blobs, regroups them, then moves the
// boxes.
//
// tracker.cpp takes the foreground, tracker_boxes.cpp a caller's boxes, tracker_network.cpp the network's
// judgements, and tracker_report.cpp gives the results.
#pragma once

#include "harec/scene.hpp"
#include "tracking/crowd.hpp"
#include "tracking/screens.hpp"
#include "tracking/track_state.hpp"

namespace harec {

class Tracker {
 public:
  explicit Tracker(bool people_only);

  // Forgets all but the ids already used.
  void reset();
  void skip_ids(std::int64_t last_id) { last_id_ = std::max(last_id_, last_id); }
  // Carry every track over to a picture that has changed size, or shifted.
  void resize(const Grid& grid);
  void warp(const Warp& warp);

  // Begins every frame. The evidence follows in this order, and any of it may be missing.
  void wait(float elapsed);
  // Sets the owners of `parts`. Nothing new is followed unless the camera is `steady`.
  void update(const Evidence& evidence, Parts& parts, bool steady, float elapsed);
  // The frame is this much later than the last update.
  void look_ahead(float seconds) { ahead_s_ = seconds; }
  // The frame has no foreground to go by.
  void go_blind();
  // A caller's boxes, in frame pixels. Returns whether any is in view and not in an ignored area.
  bool supply(const std::vector<Box>& boxes, const Bytes& luma, const Bytes& allowed);
  void judge(std::int64_t id, const Judgement& judgement, const Bytes& luma, float elapsed);

  // Fills `targets`, as Scene::targets() describes.
  void report(std::vector<Target>& targets);
  // The most prominent first. Includes those not yet, or not now, worth reporting.
  const TrackStates& tracks() const { return tracks_; }
  void remember(Memory& memory) const;
  void restore(const Memory& memory);

 private:
  int count() const { return static_cast<int>(tracks_.size()); }
  Box to_cells(const Box& box) const { return box.scaled(1 / static_cast<float>(grid_.step)); }
  Box to_pixels(const Box& box) const { return box.scaled(static_cast<float>(grid_.step)); }
  // On this frame: the box of a track's foreground, in cells, and the box to report, in pixels.
  Box extent_of(const TrackState& track) const;
  Box box_of(const TrackState& track) const;
  void adopt_parts(Parts& parts);
  void follow_alone(int index, const Parts& parts, const Evidence& evidence, float elapsed);
  void drop_and_rank();
  void check_screens(TrackState& track, const Bytes& luma, float elapsed);

  Grid grid_;
  TrackStates tracks_;
  Crowd crowd_;
  Screens screens_;
  std::vector<Box> supplied_;
  std::int64_t last_id_ = 0;
  float ahead_s_ = 0;
  float frame_s_ = 0;
  bool hinted_ = false;  // this frame has a caller's boxes
  bool people_only_;
};

}  // namespace harec
