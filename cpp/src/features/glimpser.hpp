// Cuts one person's glimpses. harec/glimpses.hpp says what they hold.
#pragma once

#include "harec/glimpses.hpp"
#include "harec/scene.hpp"
#include "imaging/history.hpp"

namespace harec {

// One frame in all its forms. Only brightness is cut from the frame itself; the rest are at working size.
struct Pictures {
  ImageView frame;
  ImageView luma;
  ImageView foreground;
  const History& history;
};

class Glimpser {
 public:
  // Appends to `out`. An `elapsed` of 0 forgets the last square.
  void cut(const Pictures& pictures, const Target& target, float elapsed, Glimpses& out);
  // The answer to the last glimpse, in the frame's terms.
  Judgement place(const Steering& steering) const;

 private:
  Box square_;
};

}  // namespace harec
