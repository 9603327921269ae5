// The input of the body network. Five times a second, each person is cut out of the picture in a square a
// little larger than they are. The square follows their foreground until the network has found their body:
// foreground may hold only an arm, or a shadow and a chair as well.
#pragma once

#include <cstdint>
#include <vector>

namespace harec {

inline constexpr double kGlimpseSeconds = 0.2;
inline constexpr double kRestingGlimpseSeconds = 2;  // for someone who has stopped moving
inline constexpr int kGlimpseSide = 48;
// In each channel 128 means nothing, which is also what lies outside the frame.
//   0     brightness, 40 to a deviation of the patch
//   1, 2  the change d since about 0.09 s and 0.4 s ago, as 127 d / (|d| + half a deviation)
//   3     up to 64 less on the background, and up to 64 more on the foreground
inline constexpr int kGlimpseChannels = 4;
//   0     the seconds since this person's last glimpse; 0 on the first, which begins a new memory;
//         a rest counts as one usual step
//   1, 2  the seconds that the two changes really span
//   3-5   since the last glimpse: the square's step right and down, in sides, and the logarithm of its growth
//   6-9   the left, top, right and bottom of the box round their foreground, in sides from the square's
//   middle 10    the logarithm of the working image's cells to a patch pixel 11    the logarithm of the
//   patch's deviation over 32
inline constexpr int kGeometrySize = 12;

// What the network made of one glimpse.
struct Steering {
  float person;                    // the probability that it shows one
  float standing;                  // and that they are on their feet
  float left, top, right, bottom;  // of their body, in sides from the square's middle
};

struct Glimpses {
  std::vector<std::int64_t> ids;
  std::vector<std::uint8_t> patches;  // [person][channel][row][column]
  std::vector<float> geometry;        // [person][value]
  std::vector<float> squares;         // [person]: left, top and side, in frame pixels
};

}  // namespace harec
