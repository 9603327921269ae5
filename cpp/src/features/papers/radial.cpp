#include "features/papers/radial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "features/papers/moments.hpp"
#include "features/papers/silhouette_regions.hpp"

namespace harec {
namespace {

constexpr int kBins = 12;
constexpr int kValuesPerBin = 13;
constexpr int kNoiseDivisor = 10;
// Where the five borders between a half-plane's six bins cross a row one pixel from the centroid.
constexpr std::array<double, 5> kBorderSlopes = {-1.7320508075688772, -0.5773502691896257, 0,
                                                 0.5773502691896257, 1.7320508075688772};

using Runs = std::vector<Run>;
using Pixel = std::pair<int, int>;  // column, row

struct Circle {
  double x = 0;
  double y = 0;
  double radius = 0;

  double squared_distance(int column, int row) const {
    return (column - x) * (column - x) + (row - y) * (row - y);
  }
};

// The length of the outline through the middles of the pixels' outer sides, which cuts each corner.
double perimeter(const Runs& runs) {
  double sides = 0;
  double corners = 0;
  std::size_t first_above = 0;
  for (const Run& run : runs) {
    sides += 2 + 2 * run.length();
    corners += 4;
    while (Pixel(runs[first_above].y + 1, runs[first_above].right) <= Pixel(run.y, run.left)) ++first_above;
    for (std::size_t i = first_above; runs[i].y < run.y && runs[i].left < run.right; ++i) {
      sides -= 2 * (std::min(run.right, runs[i].right) - std::max(run.left, runs[i].left));
      corners -= (run.left == runs[i].left ? 2 : 0) + (run.right == runs[i].right ? 2 : 0);
    }
  }
  return sides - corners * (1 - std::sqrt(0.5));
}

// Both ends of the top row, the bottom row, the leftmost column and the rightmost column.
std::array<Pixel, 8> extreme_pixels(const Runs& runs) {
  std::array<Pixel, 8> extremes;
  extremes.fill({runs.front().left, runs.front().y});
  auto& [top_left, top_right, bottom_left, bottom_right, left_top, left_bottom, right_top, right_bottom] =
      extremes;
  for (const Run& run : runs) {
    const Pixel left{run.left, run.y};
    const Pixel right{run.right - 1, run.y};
    if (run.y == top_left.second) top_right = right;
    if (run.y > bottom_left.second) bottom_left = left;
    bottom_right = right;
    if (left.first < left_top.first) left_top = left;
    if (left.first == left_top.first) left_bottom = left;
    if (right.first > right_top.first) right_top = right;
    if (right.first == right_top.first) right_bottom = right;
  }
  return extremes;
}

// The mean and variance of the distinct extreme pixels' distances from the centroid, in radii.
std::pair<double, double> corner_distances(const Runs& runs, const Circle& circle) {
  std::array<Pixel, 8> corners = extreme_pixels(runs);
  std::sort(corners.begin(), corners.end());
  const auto count = std::unique(corners.begin(), corners.end()) - corners.begin();
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < count; ++i) {
    const double squared = circle.squared_distance(corners[i].first, corners[i].second);
    sum += std::sqrt(squared);
    squares += squared;
  }
  const double mean = sum / count;
  return {mean / circle.radius,
          std::max(0.0, squares / count - mean * mean) / (circle.radius * circle.radius)};
}

void describe_bin(const Runs& runs, const Circle& circle, float* out) {
  Moments moments;
  for (const Run& run : runs) moments.add(run);
  const auto [mean, variance] = corner_distances(runs, circle);
  const std::array<double, 6> geometry = {mean,
                                          variance,
                                          moments.area() / (circle.radius * circle.radius),
                                          moments.eccentricity(),
                                          perimeter(runs) / circle.radius,
                                          moments.orientation()};
  for (const double value : geometry) *out++ = static_cast<float>(value);
  for (const double value : moments.hu()) *out++ = static_cast<float>(value);
}

class Radial final : public Descriptor {
 public:
  int size() const override { return kBins * kValuesPerBin; }

  void describe(const Look& look, float* out) override {
    std::fill_n(out, size(), 0.0F);
    keep_large_regions(look.silhouette);
    if (kept_.empty()) return;
    const Circle circle = enclosing_circle();
    for (Runs& bin : bins_) bin.clear();
    for (const Run& run : kept_) deal(run, circle);
    for (int bin = 0; bin < kBins; ++bin) {
      if (!bins_[bin].empty()) describe_bin(bins_[bin], circle, out + bin * kValuesPerBin);
    }
  }

 private:
  void keep_large_regions(const ImageView& silhouette) {
    regions_.find(silhouette);
    kept_.clear();
    for (std::size_t i = 0; i < regions_.runs().size(); ++i) {
      if (regions_.region_area(i) * kNoiseDivisor >= regions_.total_area())
        kept_.push_back(regions_.runs()[i]);
    }
  }

  // About the centroid, out to the far side of the farthest pixel.
  Circle enclosing_circle() const {
    Moments moments;
    for (const Run& run : kept_) moments.add(run);
    Circle circle{moments.centre_x(), moments.centre_y(), 0};
    double farthest = 0;
    for (const Run& run : kept_) {
      farthest = std::max({farthest, circle.squared_distance(run.left, run.y),
                           circle.squared_distance(run.right - 1, run.y)});
    }
    circle.radius = std::sqrt(farthest) + 0.5;
    return circle;
  }

  // Cuts a run at the borders that cross its row. A pixel on a border is in the bin that starts there.
  void deal(const Run& run, const Circle& circle) {
    const double rise = circle.y - run.y;
    int begin = run.left;
    const auto give = [&](int bin, double border) {
      const int end = static_cast<int>(std::min<double>(border, run.right));
      if (end <= begin) return;
      bins_[bin].push_back({run.y, begin, end});
      begin = end;
    };
    for (int i = 0; i < static_cast<int>(kBorderSlopes.size()); ++i) {
      const double border = circle.x + std::abs(rise) * kBorderSlopes[i];
      if (rise > 0) {
        give(kBins / 2 - 1 - i, std::floor(border) + 1);
      } else {
        give(kBins / 2 + i, std::ceil(border));
      }
    }
    give(rise >= 0 ? 0 : kBins - 1, run.right);
  }

  SilhouetteRegions regions_;
  Runs kept_;
  std::array<Runs, kBins> bins_;
};

}  // namespace

std::unique_ptr<Descriptor> make_radial() { return std::make_unique<Radial>(); }

}  // namespace harec
