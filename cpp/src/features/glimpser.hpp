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
  void cut(const Pictures& pictures, const Track& track, float elapsed, Glimpses& out);
  // Says where the person was in the last glimpse.
  void steer(const Steering& steering);

 private:
  Box expected_body(const Box& tracked) const;

  Box square_;
  Box tracked_;  // at the last glimpse, like the next
  Box body_;     // of no size if the network saw nobody
};

}  // namespace harec
