#include "imaging/blobs.hpp"

namespace harec {

void BlobFinder::reset(const Grid& grid) {
  grid_ = grid;
  runs_.clear();
  blobs_.clear();
  runs_.reserve((grid.width + 1) / 2 * grid.height);
  blobs_.reserve((grid.width + 1) / 2 * ((grid.height + 1) / 2));
}

void BlobFinder::find(const Bytes& mask) {
  runs_.clear();
  for (int y = 0; y < grid_.height; ++y) {
    const std::uint8_t* row = mask.data() + grid_.index(0, y);
    if (std::memchr(row, 255, grid_.width) == nullptr) continue;  // most rows, and several times quicker
    for_each_run(row, grid_.width, [&](int left, int right) { runs_.push_back({y, left, right}); });
  }
  blobs_.assign(label_runs(runs_), {});
  for (const Run& run : runs_) blobs_[run.blob].add({run.rect(), run.length(), 1});
}

}  // namespace harec
