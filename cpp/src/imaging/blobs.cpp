#include "imaging/blobs.hpp"

namespace harec {

void BlobFinder::reset(const Grid& grid) {
  grid_ = grid;
  runs_.clear();
  blobs_.clear();
  runs_.reserve((grid.width + 1) / 2 * grid.height);
  blobs_.reserve((grid.width + 1) / 2 * ((grid.height + 1) / 2));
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
    for_each_run(mask.data() + grid_.index(0, y), grid_.width, [&](int left, int right) {
      runs_.push_back({y, left, right, static_cast<int>(runs_.size())});
    });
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
    blobs_[run.blob].add({run.rect(), run.length(), 1});
  }
}

}  // namespace harec
