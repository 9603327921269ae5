// Optimal assignment: the pairing of rows with columns that gains most in all.
#pragma once

#include <array>

namespace harec {

class Matching {
 public:
  static constexpr int kMaxSide = 32;
  static constexpr int kNone = -1;

  // `gain(row, column)` is what a pair is worth. Pairs that are worth nothing, or less, are never made.
  template <typename Gain>
  Matching(int rows, int columns, Gain gain) : rows_(rows), columns_(columns) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) gains_[row][column] = gain(row, column);
    }
    solve();
  }

  int column_of(int row) const { return column_of_[row]; }

 private:
  void solve();

  int rows_;
  int columns_;
  std::array<std::array<float, kMaxSide>, kMaxSide> gains_;
  std::array<int, kMaxSide> column_of_;
};

}  // namespace harec
