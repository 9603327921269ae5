#include "background/signal_watch.hpp"

#include "background/sampling.hpp"
#include "imaging/blobs.hpp"

namespace harec {
namespace {

// How much there is to see, in grey levels.
struct Contrast {
  int highlight = 0;
  int spread = 0;
  int broad_spread = 0;  // of the middle half, which one person does not affect

  // Video black is 16, and a covered sensor adds noise to it.
  bool black() const { return highlight <= 28 && spread <= 8; }
  bool blank_beside(int usual_spread) const { return spread <= 8 && usual_spread >= 3 * (spread + 2); }
};

// Whether something the size of a person stands out of a black picture, away from where captions go.
bool has_bright_spot(const Grid& grid, const Bytes& luma) {
  const int margin = grid.height / 6;
  const auto bright = [](std::uint8_t level) { return level > 48; };
  return std::count_if(luma.data() + grid.index(0, margin), luma.data() + grid.index(0, grid.height - margin),
                       bright) >= smallest_person(grid);
}

Contrast measure_contrast(const Grid& grid, const Bytes& luma) {
  Histogram levels;
  for_each_sample(grid, [&](int index) {
    levels.add((luma[index] + luma[index + 1] + luma[index + grid.stride] + luma[index + grid.stride + 1]) /
               4);
  });
  return {levels.percentile(99), levels.percentile(92) - levels.percentile(8),
          levels.percentile(75) - levels.percentile(25)};
}

}  // namespace

bool SignalWatch::update(const Grid& grid, const Bytes& luma) {
  const Contrast contrast = measure_contrast(grid, luma);
  const bool black = contrast.black() && !has_bright_spot(grid, luma);
  if (black || contrast.blank_beside(usual_spread_)) return false;
  usual_spread_ = contrast.broad_spread;
  return true;
}

}  // namespace harec
