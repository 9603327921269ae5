// What a feature row holds, and how often it is made. A model's metadata carries the same settings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace harec {

inline constexpr int kMaxBlocks = 64;
inline constexpr int kMaxWindowParts = 16;
inline constexpr double kMaxWindowSeconds = 30;
inline constexpr double kMinIntervalSeconds = 0.01;

enum class Statistic : std::uint8_t { mean, deviation, latest };

// What to compute over the `part`-th of `parts` equal stretches, the oldest first, of the last `seconds`
// or, if that is shorter, of all the time that the person has been seen.
struct Summary {
  Statistic statistic = Statistic::mean;
  double seconds = 1;
  int part = 0;
  int parts = 1;
  // Each value x becomes sign(x) * sqrt(|x| / (1 + sum of all |x|)): unit length, or less for mere noise.
  bool normalise = false;
  float weight = 1;
};

// A stretch of the feature row.
struct Block {
  std::string descriptor;
  Summary summary;
};

struct Settings {
  std::vector<Block> blocks;
  double look_interval = 0.06;
  double answer_interval = 0.2;
  bool gaussian_background = false;  // silhouettes come from one Gaussian a pixel, not from the scene
  bool cropped = false;              // the whole frame is one person's box
  bool glimpses = false;             // also make the body network's input
  bool people_only = false;          // report only what the network confirms; needs `glimpses`
};

// Returns the length of a feature row. Throws std::invalid_argument for settings past the limits above.
int check_settings(const Settings& settings);

// The names that a block's descriptor may have.
std::vector<std::string> descriptor_names();

}  // namespace harec
