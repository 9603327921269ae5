#include "tracking/figure_template.hpp"

#include <cmath>

namespace harec {
namespace {

constexpr int kReach = 2;  // cells
constexpr int kSide = 2 * kReach + 1;
constexpr float kUnlikeLevels = 30;  // a cell that differs by this much counts for nothing
constexpr float kLeastWeight = 0.05F;
constexpr float kStiffness = 10;  // the share of a perfect fit that a move costs, for its square in heights

}  // namespace

FigureTemplate::Offset FigureTemplate::place_of(int sample, const Box& box) {
  const auto along = [](float start, float length, int step, int steps) {
    return static_cast<int>(start + length * ratio(2 * step + 1, 2 * steps));
  };
  return {along(box.x, box.width, sample % kColumns, kColumns),
          along(box.y, box.height, sample / kColumns, kRows)};
}

void FigureTemplate::learn(const Box& box, const Evidence& evidence, float share) {
  const Grid& grid = evidence.grid;
  for (int index = 0; index < kColumns * kRows; ++index) {
    const auto [x, y] = place_of(index, box);
    if (x < 0 || y < 0 || x >= grid.width || y >= grid.height) continue;
    Sample& sample = samples_[index];
    sample.weight *= 1 - share;
    if (evidence.foreground.mask()[grid.index(x, y)] == 0) continue;
    sample.weight += share;
    sample.level +=
        (static_cast<float>(evidence.luma[grid.index(x, y)]) - sample.level) * share / sample.weight;
  }
}

FigureTemplate::Offset FigureTemplate::best_offset(const Box& box, const Evidence& evidence) const {
  const Grid& grid = evidence.grid;
  std::array<std::array<float, kSide>, kSide> fits{};
  float perfect = 0;
  for (int index = 0; index < kColumns * kRows; ++index) {
    const Sample& sample = samples_[index];
    const auto [x, y] = place_of(index, box);
    const bool inside = x >= kReach && y >= kReach && x + kReach < grid.width && y + kReach < grid.height;
    if (sample.weight < kLeastWeight || !inside) continue;
    perfect += sample.weight;
    for (int row = 0; row < kSide; ++row) {
      const auto first = grid.index(x - kReach, y - kReach + row);
      for (int column = 0; column < kSide; ++column) {
        const float unlike = std::abs(static_cast<float>(evidence.luma[first + column]) - sample.level);
        const float weight = evidence.foreground.mask()[first + column] != 0 ? sample.weight : 0;
        fits[row][column] += weight * std::max(1 - unlike * (1 / kUnlikeLevels), 0.0F);
      }
    }
  }
  const float cost = kStiffness * perfect / (box.height * box.height);
  Offset best;
  float best_fit = fits[kReach][kReach];
  for (int y = -kReach; y <= kReach; ++y) {
    for (int x = -kReach; x <= kReach; ++x) {
      const float fit = fits[y + kReach][x + kReach] - cost * static_cast<float>(x * x + y * y);
      if (fit <= best_fit) continue;
      best_fit = fit;
      best = {x, y};
    }
  }
  return best;
}

}  // namespace harec
