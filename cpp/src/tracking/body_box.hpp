// Where a track's body is, as the network or a caller's detector last said. Foreground may hold only an arm,
// or a shadow and a chair as well. Between sightings the body moves with the foreground's box, `extent`.
#pragma once

#include "imaging/plane.hpp"

namespace harec {

class BodyBox {
 public:
  // Takes the network's box. Slight changes are eased in, so that a still body has a still box.
  void see(const Box& body, const Box& extent);
  void set(const Box& body, const Box& extent);

  // Empty if there is no sighting, or if the foreground has gone elsewhere.
  Box at(const Box& extent) const;
  // The foreground's edges where they are near the body's, which is finer and never late.
  Box outline(const Box& extent) const;
  // What the next glimpse should show.
  Box aim(const Box& extent) const;

 private:
  Box body_;
  Box extent_;  // at that sighting
};

}  // namespace harec
