#include "background/signal_watch.hpp"

#include "background/sampling.hpp"
#include "imaging/blobs.hpp"

namespace harec {
namespace {

// In grey levels. Video black is 16, and a covered sensor adds noise to it.
constexpr int kBlack = 28;
constexpr int kBright = 48;
constexpr int kBlankSpread = 8;
constexpr int kNoiseSpread = 2;
constexpr int kLostDetail = 3;  // a blank picture has lost its signal if it had this many times the spread
constexpr int kCaptionShare =
    6;  // captions keep to one part in this many of the height, at the top and bottom
// Percentiles of the brightness. A spread leaves out this many percent at each end.
constexpr int kHighlight = 99;
constexpr int kTail = 8;
constexpr int kBroadTail = 25;

// How much there is to see, in grey levels.
struct Contrast {
  int highlight = 0;
  int spread = 0;
  int broad_spread = 0;  // of the middle half, which one person does not affect

  bool black() const { return highlight <= kBlack && spread <= kBlankSpread; }
  bool blank_beside(int usual_spread) const {
    return spread <= kBlankSpread && usual_spread >= kLostDetail * (spread + kNoiseSpread);
  }
};

// Whether something the size of a person stands out of a black picture, away from where captions go.
bool has_bright_spot(const Grid& grid, const Bytes& luma) {
  const int margin = grid.height / kCaptionShare;
  const auto bright = [](std::uint8_t level) { return level > kBright; };
  return std::count_if(luma.data() + grid.index(0, margin), luma.data() + grid.index(0, grid.height - margin),
                       bright) >= smallest_person(grid);
}

Contrast measure_contrast(const Grid& grid, const Bytes& luma) {
  Histogram levels;
  for_each_sample(grid, [&](int index) {
    levels.add((luma[index] + luma[index + 1] + luma[index + grid.stride] + luma[index + grid.stride + 1]) /
               4);
  });
  const auto spread = [&](int tail) { return levels.percentile(100 - tail) - levels.percentile(tail); };
  return {levels.percentile(kHighlight), spread(kTail), spread(kBroadTail)};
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
