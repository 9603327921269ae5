// L2 normalisation of a descriptor's values.
#pragma once

#include <cmath>
#include <numeric>

namespace harec {

// Values no longer than `negligible` are rounding noise, not a direction, and become zeros.
inline void scale_to_unit_length(float* values, int count, float negligible) {
  const float length = std::sqrt(std::inner_product(values, values + count, values, 0.0F));
  const float scale = length > negligible ? 1 / length : 0;
  for (int i = 0; i < count; ++i) values[i] *= scale;
}

}  // namespace harec
