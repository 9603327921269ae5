#include "features/papers/contour.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "features/papers/silhouette_regions.hpp"
#include "features/papers/unit_length.hpp"

namespace harec {
namespace {

constexpr int kSamples = 180;

struct Point {
  int x = 0;
  int y = 0;
};

// Counter-clockwise as seen, from the right.
constexpr std::array<Point, 8> kSteps = {
    {{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
constexpr int kDownLeft = 5;
constexpr int kNoStep = -1;

// The first direction, turning counter-clockwise from `from`, in which the neighbour is set.
int next_step(const ImageView& mask, Point point, int from) {
  for (int turn = 0; turn < 8; ++turn) {
    const int step = (from + turn) % 8;
    const int x = point.x + kSteps[step].x;
    const int y = point.y + kSteps[step].y;
    if (x >= 0 && y >= 0 && x < mask.width && y < mask.height && *mask.at(x, y) != 0) return step;
  }
  return kNoStep;
}

class Contour final : public Descriptor {
 public:
  int size() const override { return kSamples; }

  void describe(const Look& look, float* out) override {
    std::fill_n(out, kSamples, 0.0F);
    regions_.find(look.silhouette);
    if (regions_.runs().empty()) return;
    trace(look.silhouette, top_of_largest_region());
    resample_distances(out);
    scale_to_unit_length(out, kSamples, 0);
  }

 private:
  Point top_of_largest_region() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < regions_.runs().size(); ++i) {
      if (regions_.region_area(i) > regions_.region_area(best)) best = i;
    }
    return {regions_.runs()[best].left, regions_.runs()[best].y};
  }

  // Moore's border following. A thin outline can pass its start twice, so it ends only when it would
  // leave the start the same way again.
  void trace(const ImageView& mask, Point start) {
    outline_.clear();
    // No outline is longer. The bound matters if another thread writes to the caller's mask meanwhile.
    const std::size_t longest = 4 * static_cast<std::size_t>(regions_.total_area());
    const int first_step = next_step(mask, start, kDownLeft);
    Point point = start;
    for (int step = first_step; outline_.size() < longest;) {
      outline_.push_back(point);
      if (step == kNoStep) return;
      point = {point.x + kSteps[step].x, point.y + kSteps[step].y};
      step = next_step(mask, point, step + 5);  // just past the way back
      if (point.x == start.x && point.y == start.y && step == first_step) return;
    }
  }

  void resample_distances(float* out) const {
    const std::size_t count = outline_.size();
    double centre_x = 0;
    double centre_y = 0;
    for (const Point& point : outline_) {
      centre_x += point.x;
      centre_y += point.y;
    }
    centre_x /= count;
    centre_y /= count;
    const auto distance = [&](std::size_t index) {
      const Point& point = outline_[index % count];
      return std::sqrt((point.x - centre_x) * (point.x - centre_x) +
                       (point.y - centre_y) * (point.y - centre_y));
    };
    for (int i = 0; i < kSamples; ++i) {
      const std::size_t before = i * count / kSamples;
      const double weight = static_cast<double>(i * count % kSamples) / kSamples;
      out[i] = static_cast<float>(distance(before) * (1 - weight) + distance(before + 1) * weight);
    }
  }

  SilhouetteRegions regions_;
  std::vector<Point> outline_;
};

}  // namespace

std::unique_ptr<Descriptor> make_contour() { return std::make_unique<Contour>(); }

}  // namespace harec
