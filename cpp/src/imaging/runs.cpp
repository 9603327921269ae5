#include "imaging/runs.hpp"

namespace harec {
namespace {

// Until the runs are numbered, Run::blob is the index of an earlier run of the same blob, or its own.
int root_of(std::vector<Run>& runs, int run) {
  while (runs[run].blob != run) run = runs[run].blob = runs[runs[run].blob].blob;
  return run;
}

}  // namespace

int label_runs(std::vector<Run>& runs) {
  const int count = static_cast<int>(runs.size());
  for (int index = 0, above = 0; index < count; ++index) {
    Run& run = runs[index];
    run.blob = index;
    while (runs[above].y < run.y - 1 || (runs[above].y < run.y && runs[above].right < run.left)) ++above;
    for (int other = above; runs[other].y < run.y && runs[other].left <= run.right; ++other) {
      const int first = root_of(runs, other);
      const int second = root_of(runs, index);
      runs[std::max(first, second)].blob = std::min(first, second);
    }
  }
  int blobs = 0;
  for (int index = 0; index < count; ++index) {
    Run& run = runs[index];
    run.blob = run.blob == index ? blobs++ : runs[run.blob].blob;
  }
  return blobs;
}

}  // namespace harec
