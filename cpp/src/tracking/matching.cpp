#include "tracking/matching.hpp"

#include <algorithm>
#include <cmath>

namespace harec {

// The Hungarian method by shortest augmenting paths. Each row has a spare column, which gains nothing.
void Matching::solve() {
  const int width = columns_ + rows_;
  const auto cost = [&](int row, int column) {
    return column < columns_ && gains_[row][column] > 0 ? -gains_[row][column] : 0.0F;
  };
  constexpr int kSlots = 2 * kMaxSide + 1;
  const int start = width;  // a column that holds the row being added
  std::array<float, kMaxSide> row_price{};
  std::array<float, kSlots> column_price{};
  std::array<int, kSlots> row_of{};
  row_of.fill(kNone);
  for (int added = 0; added < rows_; ++added) {
    std::array<float, kSlots> slack{};
    std::array<int, kSlots> before{};
    std::array<bool, kSlots> reached{};
    slack.fill(INFINITY);
    row_of[start] = added;
    int column = start;
    while (row_of[column] != kNone) {
      reached[column] = true;
      const int row = row_of[column];
      int nearest = kNone;
      for (int next = 0; next < width; ++next) {
        if (reached[next]) continue;
        const float reduced = cost(row, next) - row_price[row] - column_price[next];
        if (reduced < slack[next]) {
          slack[next] = reduced;
          before[next] = column;
        }
        if (nearest == kNone || slack[next] < slack[nearest]) nearest = next;
      }
      const float step = slack[nearest];
      for (int each = 0; each <= width; ++each) {
        if (reached[each]) row_price[row_of[each]] += step;
        (reached[each] ? column_price : slack)[each] -= step;
      }
      column = nearest;
    }
    for (; column != start; column = before[column]) row_of[column] = row_of[before[column]];
  }
  std::fill_n(column_of_.begin(), rows_, kNone);
  for (int column = 0; column < columns_; ++column) {
    if (row_of[column] != kNone && cost(row_of[column], column) < 0) column_of_[row_of[column]] = column;
  }
}

}  // namespace harec
