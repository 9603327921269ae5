// What a scene needs to go on after a restart: the empty room, and who is in it. The host stores it.
#pragma once

#include <cstdint>
#include <vector>

#include "harec/image.hpp"

namespace harec {

// Boxes are in frame pixels.
struct RememberedPerson {
  std::int64_t id = 0;
  Box extent;  // of their foreground
  Box body;
  bool down = false;   // sitting, lying or fallen
  bool whole = false;  // none of them is in the background
};

struct Memory {
  int frame_width = 0;  // 0 if there is no background yet
  int frame_height = 0;
  // At the size of Scene::working_luma(), in packed rows.
  std::vector<std::uint8_t> background;
  std::vector<std::uint8_t> foreground;
  std::vector<RememberedPerson> people;
  std::vector<Box> screens;
  std::int64_t last_id = 0;
  int channel = -1;  // of colour frames, in which the scene was seen; any other value means their mix
};

}  // namespace harec
