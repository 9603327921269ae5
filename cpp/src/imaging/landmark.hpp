// A small patch of the frame, remembered so that it can be found again to a fraction of a pixel, in any
// light.
#pragma once

#include <array>

#include "harec/image.hpp"

namespace harec {

// In frame pixels.
struct Shift {
  float x = 0;
  float y = 0;

  Shift operator+(const Shift& other) const { return {x + other.x, y + other.y}; }
  Shift operator-(const Shift& other) const { return {x - other.x, y - other.y}; }
  bool within(float distance) const { return x * x + y * y < distance * distance; }
};

// The normal equations of Lucas and Kanade's method: sums of products of the gradient and the difference.
struct Equations {
  float xx = 0;
  float xy = 0;
  float yy = 0;
  float xt = 0;
  float yt = 0;

  void add(const Equations& other, float weight);
  // How much further the picture has moved. Along a straight edge, where nothing tells, it is 0.
  Shift solve() const;
};

// Every `frame` here has one channel.
class Landmark {
 public:
  static constexpr int kSide = 12;
  static constexpr int kReach = 8;  // pixels that a search goes each way
  // The search looks at every second pixel. Its places lie in rows as long as its window's.
  static constexpr int kPlacesASide = kReach + 1;
  static constexpr int kWindowSide = kSide / 2 + kReach;
  using Votes = std::array<float, kPlacesASide * kWindowSide>;

  struct Match {
    float likeness;  // the correlation, from -1 to 1
    Equations equations;
  };

  // Remembers the patch that has this corner when the picture has not moved. The frame must hold the patch
  // and two more pixels all round, at every shift that is given here or later.
  void take(const ImageView& frame, int left, int top, const Shift& shift);
  // False for a patch too plain to be found again.
  bool usable() const { return usable_; }
  Match compare(const ImageView& frame, const Shift& shift) const;
  // Adds up to 1 for each shift within kReach, by how alike the frame is there.
  void vote(const ImageView& frame, Votes& votes) const;
  static Shift winner(const Votes& votes);
  // Asks for its rows ahead of their use: in a frame that has just arrived, each is a wait for memory.
  [[gnu::always_inline]] void fetch(const ImageView& frame) const {
    for (int y = 0; y < kSide && usable_; ++y) {
      __builtin_prefetch(frame.at(left_, top_ + y));
      __builtin_prefetch(frame.at(left_ + kSide - 1, top_ + y));
    }
  }

 private:
  using Patch = std::array<std::int16_t, kSide * kSide>;  // in quarters of a grey level

  Patch cut(const ImageView& frame, const Shift& shift) const;

  int left_ = 0;
  int top_ = 0;
  bool usable_ = false;
  // Each of the three has its mean taken out.
  Patch levels_{};
  Patch across_{};
  Patch down_{};
  float energy_ = 0;  // of levels_
  Equations own_;     // with levels_ in place of the difference
};

}  // namespace harec
