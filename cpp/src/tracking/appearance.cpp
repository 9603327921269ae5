#include "tracking/appearance.hpp"

#include <numeric>

namespace harec {
namespace {

constexpr int kSamplesASide = 24;  // about; a large figure needs no more than a small one

int stride_over(const Rect& figure) { return figure.longer_side() / kSamplesASide + 1; }

}  // namespace

// Each level is shared between two bins, so that a slight change of light is a slight change here.
void Appearance::count(const Rect& figure, const Rect& row, const Bytes& luma, const Grid& grid) {
  const int stride = stride_over(figure);
  if (row.top % stride != 0) return;
  float* bins = &shares_[2 * row.top < figure.top + figure.bottom ? 0 : kBins];
  for (int x = row.left; x < row.right; x += stride) {
    const int level = luma[grid.index(x, row.top)];
    bins[level / kLevelsABin] += static_cast<float>(kLevelsABin - level % kLevelsABin);
    bins[level / kLevelsABin + 1] += static_cast<float>(level % kLevelsABin);
  }
}

void Appearance::normalise() {
  const float total = std::accumulate(shares_.begin(), shares_.end(), 0.0F);
  known_ = total > 0;
  for (float& share : shares_) share /= std::max(total, 1.0F);
}

Appearance Appearance::of_blob(const BlobFinder& finder, int blob, const Bytes& luma, const Grid& grid) {
  Appearance appearance;
  for (const Run& run : finder.runs()) {
    if (run.blob == blob) appearance.count(finder.blobs()[blob].rect, run.rect(), luma, grid);
  }
  appearance.normalise();
  return appearance;
}

Appearance Appearance::of_box(const Rect& rect, const Bytes& luma, const Grid& grid) {
  Appearance appearance;
  const int rim = rect.width() / 4;
  for (int y = rect.top; y < rect.bottom; ++y) {
    appearance.count(rect, {rect.left + rim, y, rect.right - rim, y + 1}, luma, grid);
  }
  appearance.normalise();
  return appearance;
}

float Appearance::distance(const Appearance& other) const {
  if (!known_ || !other.known_) return 0;
  float total = 0;
  for (std::size_t bin = 0; bin < shares_.size(); ++bin) total += std::abs(shares_[bin] - other.shares_[bin]);
  return total / 2;
}

void Appearance::learn(const Appearance& other, float share) {
  if (!other.known_) return;
  for (std::size_t bin = 0; bin < shares_.size(); ++bin) {
    shares_[bin] += (other.shares_[bin] - shares_[bin]) * (known_ ? share : 1);
  }
  known_ = true;
}

}  // namespace harec
