// A few hundred cells that stand for the whole picture, and percentiles of what is measured at them.
#pragma once

#include <array>

#include "imaging/plane.hpp"

namespace harec {

inline constexpr int kSampleColumns = 20;
inline constexpr int kSampleRows = 15;
inline constexpr int kSamples = kSampleColumns * kSampleRows;

// Never the last row or column, so that a sample may include its neighbours.
template <typename Visit>
void for_each_sample(const Grid& grid, Visit visit) {
  for (int row = 0; row < kSampleRows; ++row) {
    const int first = grid.index(0, (2 * row + 1) * (grid.height - 1) / (2 * kSampleRows));
    for (int column = 0; column < kSampleColumns; ++column) {
      // Rows are staggered so that the samples do not line up with stripes.
      visit(first + (4 * column + row % 4) * (grid.width - 1) / (4 * kSampleColumns));
    }
  }
}

class Histogram {
 public:
  void add(int value) {
    ++counts_[std::min(value, kBins - 1)];
    ++total_;
  }
  int percentile(int percent) const {
    int value = 0;
    for (int below = counts_[0]; below * 100 < total_ * percent; below += counts_[value]) ++value;
    return value;
  }

 private:
  static constexpr int kBins = 512;
  std::array<std::uint16_t, kBins> counts_{};
  int total_ = 0;
};

}  // namespace harec
