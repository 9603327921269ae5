#include "harec/blobs.hpp"

#include <cstring>

namespace harec {
namespace {

// The first cell from `x` on that differs from the bytes of `pattern`, or any value from `width` up if
// there is none. It may read up to seven bytes past the row, which a plane's border allows.
int skip(const std::uint8_t* row, int x, int width, std::uint64_t pattern) {
  for (; x < width; x += sizeof pattern) {
    std::uint64_t word = 0;
    std::memcpy(&word, row + x, sizeof word);
    if (word != pattern) return x + __builtin_ctzll(word ^ pattern) / 8;
  }
  return x;
}

}  // namespace

void BlobFinder::reset(const Grid& grid) {
  grid_ = grid;
  runs_.clear();
  blobs_.clear();
  runs_.reserve((grid.width + 1) / 2 * grid.height);
  blobs_.reserve((grid.width + 1) / 2 * ((grid.height + 1) / 2));
}

void BlobFinder::scan_row(const std::uint8_t* row, int y) {
  for (int x = skip(row, 0, grid_.width, 0); x < grid_.width; x = skip(row, x, grid_.width, 0)) {
    const int left = x;
    x = skip(row, x, grid_.width, ~std::uint64_t{0});
    runs_.push_back({y, left, x, static_cast<int>(runs_.size())});
  }
}

// Until the runs are numbered, Run::blob is the index of an earlier run of the same blob, or its own.
int BlobFinder::root_of(int run) {
  while (runs_[run].blob != run) run = runs_[run].blob = runs_[runs_[run].blob].blob;
  return run;
}

void BlobFinder::find(const Bytes& mask) {
  runs_.clear();
  blobs_.clear();
  int above = 0;
  for (int y = 0; y < grid_.height; ++y) {
    const int row_start = static_cast<int>(runs_.size());
    scan_row(mask.data() + grid_.index(0, y), y);
    for (int run = row_start; run < static_cast<int>(runs_.size()); ++run) {
      while (above < row_start && runs_[above].right < runs_[run].left) ++above;
      for (int other = above; other < row_start && runs_[other].left <= runs_[run].right; ++other) {
        const int first = root_of(other);
        const int second = root_of(run);
        runs_[std::max(first, second)].blob = std::min(first, second);
      }
    }
    above = row_start;
  }
  for (int index = 0; index < static_cast<int>(runs_.size()); ++index) {
    Run& run = runs_[index];
    if (run.blob == index) {
      run.blob = static_cast<int>(blobs_.size());
      blobs_.emplace_back();
    } else {
      run.blob = runs_[run.blob].blob;
    }
    Blob& blob = blobs_[run.blob];
    blob.rect = blob.rect.joined(run.rect());
    blob.area += run.length();
    ++blob.runs;
  }
}

}  // namespace harec
