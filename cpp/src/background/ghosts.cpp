#include "background/ghosts.hpp"

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

// How long a ghost must have been still. In an older background, the plain middle of someone moving past a
// thing of their own shade is likelier than a ghost.
constexpr Byte kSettled = 13 * kStillnessPerS / 100;
constexpr Byte kLongSettled = kStillnessPerS / 2;
constexpr int kQuietShare =
    4;  // the background beyond an outline must be quiet for one part in this many of the height
// A ghost's outline has this many votes for each one against, and a few to spare.
constexpr float kVotesPerReal = 2.5F;
constexpr float kSpareVotes = 2;
// The square of the votes over the area: a patch that is a ghost along a short stretch only is part of a
// body.
constexpr float kYoungOutline = 0.3F;
constexpr float kOldOutline = 2;

HAREC_KERNEL void find_settled(const Byte* __restrict mask, const Byte* __restrict stillness, int count,
                               Byte needed, Byte* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = mask[i] & flag(stillness[i] >= needed);
}

}  // namespace

void GhostSweeper::reset(const Grid& grid) {
  grid_ = grid;
  settled_.reset(grid);
  finder_.reset(grid);
  votes_.reserve(finder_.blobs().capacity());
}

void GhostSweeper::vote(const Bytes& seen, const Bytes& expected, const Foreground& foreground) {
  votes_.assign(finder_.blobs().size(), {});
  const Bytes& mask = foreground.mask();
  const int reach = grid_.height / kQuietShare;
  for (const Run& run : finder_.runs()) {
    Votes& votes = votes_[run.blob];
    // Compares across the outline, a cell clear of it on each side. The outside must be quiet background
    // for some way, or it may be a hole in a body.
    const auto look = [&](int cell, int outwards, int room) {
      if (room < 2 || mask[cell + outwards] != 0) return;
      const int outside = cell + 2 * outwards;
      for (int step = 2; step <= std::min(room, reach); ++step) {
        const int beyond = cell + step * outwards;
        if (mask[beyond] != 0 || foreground.stillness()[beyond] < kSettled) return;
      }
      const int inside = settled_[cell - outwards] != 0 ? cell - outwards : cell;
      const Outline outline = outline_between(inside, outside, seen, expected);
      votes.ghost += outline == Outline::ghost ? 1 : 0;
      votes.real += outline == Outline::real ? 1 : 0;
    };
    const int first = grid_.index(run.left, run.y);
    const int last = first + run.length() - 1;
    look(first, -1, run.left);
    look(last, 1, grid_.width - run.right);
    for (int cell = first; cell <= last; ++cell) {
      look(cell, -grid_.stride, run.y);
      look(cell, grid_.stride, grid_.height - 1 - run.y);
    }
  }
}

void GhostSweeper::sweep(const Bytes& image, bool young, const std::vector<Arrival>& arrivals,
                         Background& background, Foreground& foreground) {
  find_settled(foreground.mask().data(), foreground.stillness().data(), grid_.span(),
               young ? kSettled : kLongSettled, settled_.data());
  finder_.find(settled_);
  vote(image, background.expected(), foreground);
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    const Blob& blob = finder_.blobs()[index];
    // Most of the patch is in their box, and it is less than half of them.
    const auto covers = [&](const Arrival& person) {
      return 2 * person.rect.within(blob.rect).area() > blob.rect.area() && 2 * blob.area < person.area;
    };
    if (std::any_of(arrivals.begin(), arrivals.end(), covers)) votes_[index] = {};
  }
  for (const Run& run : finder_.runs()) {
    const Votes& votes = votes_[run.blob];
    const int area = finder_.blobs()[run.blob].area;
    const bool outvoted =
        static_cast<float>(votes.ghost) > kVotesPerReal * static_cast<float>(votes.real) + kSpareVotes;
    const bool much_of_outline =
        ratio(votes.ghost * votes.ghost, area) >= (young ? kYoungOutline : kOldOutline);
    if (!outvoted || !much_of_outline) continue;
    background.absorb(image, run);
    foreground.erase(run);
  }
}

}  // namespace harec
