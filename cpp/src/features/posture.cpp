#include "features/posture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace harec {
namespace {

constexpr int kCellSide = 4;  // in samples
constexpr int kRows = kOccupancyRows * kCellSide;
constexpr int kColumns = kOccupancyColumns * kCellSide;
constexpr float kFastest = 3;        // beyond this the silhouette has jumped; nobody has moved
constexpr float kOldestSeconds = 4;  // a track's age counts no further
constexpr float kBorder = 0.02F;     // of the frame's height

// Of the samples on the person, in half samples from the middle.
struct Sums {
  int count = 0;
  int x = 0;
  int y = 0;
  int xx = 0;
  int yy = 0;
  int xy = 0;
};

Sums sample(const ImageView& silhouette, float* occupancy) {
  std::array<std::ptrdiff_t, kColumns> offsets{};
  for (int column = 0; column < kColumns; ++column) {
    offsets[column] = (2 * column + 1) * silhouette.width / (2 * kColumns) * silhouette.pixel_stride;
  }
  Sums sums;
  std::array<int, kOccupancySize> counts{};
  for (int row = 0; row < kRows; ++row) {
    const std::uint8_t* line = silhouette.at(0, (2 * row + 1) * silhouette.height / (2 * kRows));
    const int y = 2 * row + 1 - kRows;
    for (int column = 0; column < kColumns; ++column) {
      const int on = line[offsets[column]] != 0 ? 1 : 0;
      const int x = 2 * column + 1 - kColumns;
      counts[row / kCellSide * kOccupancyColumns + column / kCellSide] += on;
      sums.count += on;
      sums.x += on * x;
      sums.y += on * y;
      sums.xx += on * x * x;
      sums.yy += on * y * y;
      sums.xy += on * x * y;
    }
  }
  for (const int count : counts) *occupancy++ = static_cast<float>(count) / (kCellSide * kCellSide);
  return sums;
}

class Posture final : public Descriptor {
 public:
  int size() const override { return kPostureSize + kOccupancySize; }

  void describe(const Look& look, float* out) override {
    const Box& box = look.box;
    const Sums sums = sample(look.silhouette, out + kPostureSize);
    const auto mean = [&](int sum) {
      return static_cast<float>(sum) / static_cast<float>(std::max(sums.count, 1));
    };
    const float x = mean(sums.x);
    const float y = mean(sums.y);
    const float spread_x = std::sqrt(std::max(mean(sums.xx) - x * x, 0.0F));
    const float spread_y = std::sqrt(std::max(mean(sums.yy) - y * y, 0.0F));

    const float length = std::max({box.width, box.height, 1.0F});
    const float across = box.width / (2 * kColumns);
    const float down = box.height / (2 * kRows);
    const float centre_x = box.centre_x() + x * across;
    const float centre_y = box.centre_y() + y * down;
    const float scale = look.elapsed > 0 ? 1 / (length * look.elapsed) : 0;
    out[0] = std::clamp((centre_x - centre_x_) * scale, -kFastest, kFastest);
    out[1] = std::clamp((centre_y - centre_y_) * scale, -kFastest, kFastest);
    out[2] = std::abs(out[1]);
    out[3] = spread_x * across / length;
    out[4] = spread_y * down / length;
    out[5] = (mean(sums.xy) - x * y) / (spread_x * spread_y + 1);
    out[6] = static_cast<float>(sums.count) / (kRows * kColumns);
    out[7] = y * down / length;

    const auto frame_width = static_cast<float>(look.frame.width);
    const auto frame_height = static_cast<float>(look.frame.height);
    const float border = kBorder * frame_height;
    out[8] = box.x < border || box.x + box.width > frame_width - border ? 1 : 0;
    out[9] = box.y < border ? 1 : 0;
    out[10] = box.y + box.height > frame_height - border ? 1 : 0;
    out[11] = age_ = look.elapsed > 0 ? std::min(age_ + look.elapsed, kOldestSeconds) : 0;
    centre_x_ = centre_x;
    centre_y_ = centre_y;
  }

 private:
  float centre_x_ = 0;
  float centre_y_ = 0;
  float age_ = 0;
};

}  // namespace

std::unique_ptr<Descriptor> make_posture() { return std::make_unique<Posture>(); }

}  // namespace harec
