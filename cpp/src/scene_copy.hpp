// What another scene has found, as an altered copy of its frame shows it. There is no background model or
// tracker here: boxes and foreground are the original's, moved to their places in the copy.
#pragma once

#include <vector>

#include "harec/scene.hpp"
#include "imaging/plane.hpp"

namespace harec {

class SceneCopy {
 public:
  // `original` has just been updated, and stays as it is while this frame's pictures are asked for.
  void update(const Scene& original, const ImageView& frame, const Affine& map, bool cropped);

  // These are as Scene's.
  Status status() const { return status_; }
  const std::vector<Track>& tracks() const { return tracks_; }
  const std::vector<Target>& targets() const { return targets_; }
  ImageView seen_frame() const { return seen_; }
  ImageView working_luma();
  ImageView working_foreground();

 private:
  Box placed(const Box& box) const;

  const Scene* original_ = nullptr;
  Affine map_;
  Grid grid_;
  ImageView seen_;
  Bytes luma_;
  Bytes foreground_;
  bool luma_drawn_ = false;
  bool foreground_drawn_ = false;
  Status status_ = Status::calibrating;
  std::vector<Track> tracks_;
  std::vector<Target> targets_;
};

}  // namespace harec
