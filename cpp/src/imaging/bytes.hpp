// Byte arithmetic in the forms that compilers turn into one or two vector instructions. A flag is 0 or 255.
#pragma once

#include <algorithm>
#include <cstdint>

namespace harec {

using Byte = std::uint8_t;

inline constexpr int kClipped = 250;  // a level this high may stand for any brighter one

inline Byte flag(bool condition) { return condition ? 255 : 0; }
inline Byte least(Byte a, Byte b) { return a < b ? a : b; }
inline Byte most(Byte a, Byte b) { return a > b ? a : b; }
inline Byte excess(Byte a, Byte b) { return most(a, b) - b; }
inline Byte distance(Byte a, Byte b) { return most(a, b) - least(a, b); }
inline Byte capped_sum(Byte a, Byte b) { return a + least(b, ~a); }
inline Byte share_of(Byte a, Byte in_256ths) { return static_cast<std::uint16_t>(a * in_256ths) >> 8; }
inline Byte to_byte(int value) { return static_cast<Byte>(std::clamp(value, 0, 255)); }

// The share of the way that a lag of `lag_s` covers in `elapsed` seconds. It stands in for 1 - exp(-t),
// which maths libraries round differently.
inline float approach(float elapsed, float lag_s) { return elapsed / (elapsed + lag_s); }

}  // namespace harec
