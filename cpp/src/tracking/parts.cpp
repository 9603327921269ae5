#include "tracking/parts.hpp"

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kRecent = kStillnessPerS / 2;
constexpr int kClearDifference = 10;  // grey levels, as is the next
constexpr int kRestless = 20;
constexpr int kEnoughEdges = 30;
constexpr int kLeafyReversals = 7;          // a row
constexpr float kRestlessShare = 0.3F;      // of a blob's cells
constexpr int kThickRun = 8;                // cells
constexpr float kSeenThrough = 0.9F;        // of the background's edges, which still show
constexpr float kSeenThroughLight = 0.75F;  // fewer, because new light may have a person in it
constexpr float kWidespread = 0.1F;         // of the picture
constexpr float kSharpOutline = 0.4F;       // of the ends of runs
constexpr int kLeastCells = 4;

// What Measurement counts, as the bits of a byte.
enum Trait : std::uint8_t { moving, recent, reversal, restless, edge, kept };

HAREC_KERNEL void find_traits(const Byte* __restrict seen, const Byte* __restrict expected,
                              const Byte* __restrict stillness, const Byte* __restrict residual,
                              const Byte* __restrict unrest, int count, int stride, Byte* __restrict traits) {
  for (int i = 0; i < count; ++i) {
    const Byte reverses = flag(least(residual[i - 1], residual[i + 1]) < 128 - kClearDifference) &
                          flag(most(residual[i - 1], residual[i + 1]) > 128 + kClearDifference);
    const auto rise = [&](const Byte* cells) { return excess(cells[i + 1], cells[i - stride]); };
    const auto drop = [&](const Byte* cells) { return excess(cells[i - stride], cells[i + 1]); };
    const Byte before = rise(expected) | drop(expected);
    const Byte now = rise(expected) != 0 ? rise(seen) : drop(seen);
    const Byte has_edge = flag(before > kClearDifference) & flag(seen[i] < kClipped);
    const Byte shows = flag(now > before / 4) & flag(now / 4 < before);
    traits[i] = (flag(stillness[i] == 0) & 1 << moving) | (flag(stillness[i] < kRecent) & 1 << recent) |
                (reverses & 1 << reversal) | (flag(unrest[i] > kRestless) & 1 << restless) |
                (has_edge & 1 << edge) | (has_edge & shows & 1 << kept);
  }
}

// Counts eight cells at a time, and so reads up to seven past the run.
void count_traits(const Byte* traits, int count, Measurement& measurement) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (int done = 0; done < count; done += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, traits + done, sizeof word);
    word <<= 8 * std::max(done + 8 - count, 0);
    const auto total = [word](Trait trait) {
      return static_cast<int>((word >> trait & kOnes) * kOnes >> 56);
    };
    measurement.moving += total(moving);
    measurement.recent += total(recent);
    measurement.reversals += total(reversal);
    measurement.restless += total(restless);
    measurement.edges += total(edge);
    measurement.kept += total(kept);
  }
}

}  // namespace

bool Measurement::leafy() const { return reversals > kLeafyReversals * rect.height(); }
bool Measurement::on_restless_ground() const { return ratio(restless, area) > kRestlessShare; }
// The rim of someone who has barely shifted keeps its edges too, but is thin.
bool Measurement::see_through() const {
  return area > kThickRun * runs && edges >= kEnoughEdges && ratio(kept, edges) > kSeenThrough;
}
bool Measurement::soft() const { return ratio(sharp_ends, 2 * runs) < kSharpOutline; }

void Parts::reset(const Grid& grid, const BlobFinder& finder) {
  traits_.reset(grid);
  parts_.reserve(kMax + 1);
  measurements_.reserve(finder.blobs().capacity());
  part_of_blob_.reserve(finder.blobs().capacity());
}

void Parts::measure(const Evidence& evidence) {
  const BlobFinder& finder = evidence.finder;
  measurements_.clear();
  for (const Blob& blob : finder.blobs()) measurements_.push_back({blob});
  const Grid& grid = evidence.grid;
  if (!finder.runs().empty()) {
    const int first = grid.index(0, finder.runs().front().y);
    const auto from = [first](const Bytes& plane) { return plane.data() + first; };
    find_traits(from(evidence.luma), from(evidence.background.expected()),
                from(evidence.foreground.stillness()), from(evidence.foreground.residual()),
                from(evidence.background.unrest()), grid.index(0, finder.runs().back().y + 1) - first,
                grid.stride, &traits_[first]);
  }
  const Bytes& residual = evidence.foreground.residual();
  const auto sharp = [&](int cell) {
    return distance(residual[cell - 2], residual[cell + 2]) > evidence.background.tolerance()[cell] ? 1 : 0;
  };
  for (const Run& run : finder.runs()) {
    const int first = grid.index(run.left, run.y);
    count_traits(&traits_[first], run.length(), measurements_[run.blob]);
    measurements_[run.blob].sharp_ends +=
        run.length() < 4 ? 2 : sharp(first) + sharp(first + run.length() - 1);
  }
}

void Parts::collect(const Evidence& evidence) {
  measure(evidence);
  parts_.clear();
  new_light_ = false;
  for (int blob = 0; blob < static_cast<int>(measurements_.size()); ++blob) {
    const Measurement& found = measurements_[blob];
    const bool lit = found.edges > kEnoughEdges && ratio(found.kept, found.edges) > kSeenThroughLight;
    new_light_ = new_light_ || (lit && ratio(found.area, evidence.grid.cells()) > kWidespread);
    const bool speck = found.area < kLeastCells || std::min(found.rect.width(), found.rect.height()) == 1;
    if (!speck && !found.see_through()) insert_by_area(parts_, Part{found, blob}, kMax);
  }
  part_of_blob_.assign(measurements_.size(), -1);
  for (std::size_t part = 0; part < parts_.size(); ++part)
    part_of_blob_[parts_[part].blob] = static_cast<std::int16_t>(part);
}

Owners Parts::group_of(int person) const {
  Owners group = 0;
  for (const Part& part : parts_) group |= part.owned_by(person) ? part.owners : 0;
  return group;
}

Measurement Parts::of(int person) const {
  Measurement all;
  for (const Part& part : parts_) {
    if (part.owned_by(person)) all.add(part);
  }
  return all;
}

}  // namespace harec
