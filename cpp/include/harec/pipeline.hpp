// The whole core behind one call a frame: scene, tracked people, descriptors, time windows. It ends at
// feature rows, which the host gives to a classifier. People are looked at, and rows are made, at rates
// set in seconds, so a faster camera costs little more and gives the same features.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "harec/glimpses.hpp"
#include "harec/scene.hpp"
#include "harec/settings.hpp"

namespace harec {

class Pipeline {
 public:
  explicit Pipeline(Settings settings);
  ~Pipeline();

  // As Scene::update. Throws std::invalid_argument, before anything changes, for arguments that break
  // its rules.
  void push(const ImageView& frame, double elapsed, const Hints& hints = {});
  // In place of push(), for training: describes an altered copy of the frame that `original` has just been
  // pushed, with the people whom that found. `map` takes its frame to this one. steer() then changes nothing.
  void follow(const Pipeline& original, const ImageView& frame, double elapsed, const Affine& map,
              const std::optional<ImageView>& mask = {});
  void reset();
  // As Scene::recall.
  void recall(Memory memory);

  Scene& scene();
  Status status() const;
  const std::vector<Track>& tracks() const;
  const std::vector<Target>& targets() const;
  // The ids of the scene's targets for which the last frame gave a row; mostly none.
  const std::vector<std::int64_t>& described() const;
  // Those rows, packed.
  const float* features() const;
  int feature_size() const;
  // What the last frame gave for the body network; mostly nothing.
  // A target is glimpsed as soon as it is found, and again with its first row.
  const Glimpses& glimpses() const;
  // Takes the network's answer to each of those, in order, before the next frame. It confirms people and
  // corrects their boxes, so tracks() may change.
  void steer(const Steering* answers);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace harec
