// The whole core behind one call a frame: scene, tracked people, descriptors, time windows. It ends at
// feature rows, which the host gives to a classifier. People are looked at, and rows are made, at rates
// set in seconds, so a faster camera costs little more and gives the same features.
#pragma once

#include <cstdint>
#include <vector>

#include "harec/gaussian_background.hpp"
#include "harec/person_features.hpp"
#include "harec/scene.hpp"

namespace harec {

inline constexpr int kMaxBlocks = 64;
inline constexpr int kMaxWindowParts = 16;
inline constexpr double kMaxWindowSeconds = 30;
inline constexpr double kMinIntervalSeconds = 0.01;

struct Settings {
  std::vector<Block> blocks;
  double look_interval = 0.06;
  double answer_interval = 0.2;
  bool gaussian_background = false;  // silhouettes come from GaussianBackground instead of the scene
  bool cropped = false;              // the whole frame is one person's box
};

// Returns the length of a feature row. Throws std::invalid_argument for settings past the limits above.
int check_settings(const Settings& settings);

class Pipeline {
 public:
  explicit Pipeline(Settings settings);

  // As Scene::update. Throws std::invalid_argument, before anything changes, for arguments that break
  // its rules.
  void push(const ImageView& frame, double elapsed, const Hints& hints = {});
  void reset();

  Scene& scene() { return scene_; }
  Status status() const;
  const std::vector<Track>& tracks() const { return whole_frame_.empty() ? scene_.tracks() : whole_frame_; }
  // The ids of the people for whom the last frame gave a row; mostly none.
  const std::vector<std::int64_t>& described() const { return described_; }
  // Those rows, packed.
  const float* features() const { return features_.data(); }
  int feature_size() const { return feature_size_; }

 private:
  struct Slot {
    PersonFeatures features;
    std::int64_t id = 0;  // 0 while free
    double since_look = 0;
    bool answered = false;
  };

  Slot& slot_of(std::int64_t id);
  ImageView silhouette_of(const Box& box, const ImageView& frame, const Hints& hints) const;
  void look_at_people(const ImageView& frame, double elapsed, const Hints& hints);
  void write_rows(double elapsed);

  Settings settings_;
  int feature_size_;
  Scene scene_;
  GaussianBackground gaussian_;
  std::vector<Track> whole_frame_;
  std::vector<Slot> slots_;
  std::vector<std::int64_t> described_;
  std::vector<float> features_;
  double since_answer_ = 0;
  int frame_width_ = 0;
  int frame_height_ = 0;
};

}  // namespace harec
