// A small picture of someone's foreground, learnt while they are alone. It finds them in a shared blob, whose
// outline says nothing of who is where inside it.
#pragma once

#include <array>

#include "tracking/parts.hpp"

namespace harec {

class FigureTemplate {
 public:
  struct Offset {
    int x = 0;
    int y = 0;
  };

  // Moves this share of the way towards what is in `box`.
  void learn(const Box& box, const Evidence& evidence, float share);
  // The small move of `box`, in cells, that fits the picture best. It is none if nothing has been learnt.
  Offset best_offset(const Box& box, const Evidence& evidence) const;

 private:
  static constexpr int kColumns = 6;
  static constexpr int kRows = 16;

  struct Sample {
    float weight = 0;  // how often it has been foreground
    float level = 0;   // its brightness then
  };

  static Offset place_of(int sample, const Box& box);

  std::array<Sample, kColumns * kRows> samples_{};
};

}  // namespace harec
