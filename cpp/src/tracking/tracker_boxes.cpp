// Gives a caller's boxes to tracks, by optimal assignment on position, size and appearance.
#include "tracking/matching.hpp"
#include "tracking/tracker.hpp"

namespace harec {
namespace {

constexpr float kLeastAllowed = 0.2F;  // of a supplied box; with less it is in an ignored area
constexpr float kReach = 0.6F;         // in box sizes, plus...
constexpr float kReachPerS = 2;        // ...this for the time since the last box, up to...
constexpr float kLongestReachS = 0.3F;
constexpr float kWorstCost = 4;        // so that every pair within reach is worth making
constexpr float kStrangerCost = 0.3F;  // for a track that has had no box: those that have come first

bool ignored(const Box& box, const Grid& grid, const Bytes& allowed) {
  const Rect rect = grid.cells_of(box);
  std::ptrdiff_t open = 0;
  for (int y = rect.top; y < rect.bottom && !rect.empty(); ++y) {
    const std::uint8_t* row = allowed.data() + grid.index(rect.left, y);
    open += std::count(row, row + rect.width(), 255);
  }
  return static_cast<float>(open) < kLeastAllowed * static_cast<float>(rect.area());
}

// What it is worth to give `box` to a track that is expected at `expected`: nothing if it is out of reach.
float worth(const Box& box, const Appearance& appearance, const Box& expected, const Detection& last) {
  const float size = std::max(box.size(), expected.size());
  const float dx = box.centre_x() - expected.centre_x();
  const float dy = box.centre_y() - expected.centre_y();
  const float distance = std::sqrt(dx * dx + dy * dy) / size;
  const bool known = last.remembered();
  if (known ? distance > kReach + kReachPerS * std::min(last.age_s(), kLongestReachS)
            : 2 * shared_area(box, expected) < std::min(box.area(), expected.area())) {
    return 0;
  }
  const float resize = (std::abs(box.width - expected.width) + std::abs(box.height - expected.height)) / size;
  const float unlikeness =
      known ? appearance.distance(last.appearance()) / 2 + last.age_s() / 8 : kStrangerCost;
  return kWorstCost - distance - resize / 2 - unlikeness;
}

}  // namespace

bool Tracker::supply(const std::vector<Box>& boxes, const Bytes& luma, const Bytes& allowed) {
  hinted_ = true;
  supplied_.clear();
  for (Box box : boxes) {
    if (!clip_to_frame(box, grid_.frame_width, grid_.frame_height) || ignored(box, grid_, allowed)) continue;
    const auto smaller = [&](const Box& other) { return other.area() < box.area(); };
    supplied_.insert(std::find_if(supplied_.begin(), supplied_.end(), smaller), box);
    if (supplied_.size() > kMaxPeople) supplied_.pop_back();
  }
  const auto given = static_cast<int>(supplied_.size());
  std::array<Appearance, kMaxPeople> looks;
  for (int row = 0; row < given; ++row)
    looks[row] = Appearance::of_box(grid_.cells_of(supplied_[row]), luma, grid_);
  const Matching matching(given, count(), [&](int row, int column) {
    const TrackState& track = tracks_[column];
    const bool by_boxes = track.detection.fresh() || (track.detection.remembered() && track.unseen_s > 0);
    return worth(supplied_[row], looks[row], by_boxes ? track.detection.box() : box_of(track),
                 track.detection);
  });
  const auto give = [&](TrackState& track, int row) {
    track.detection.see(supplied_[row], looks[row]);
    track.stage = Stage::followed;
    const Box place = to_cells(supplied_[row]);
    track.body.set(track.body.at(place), place);
    track.box = place;
    if (track.unseen_s > 0) track.core = track.last_seen = track.rect();
  };
  for (TrackState& track : tracks_) track.detection.miss();
  for (int row = 0; row < given; ++row) {
    if (matching.column_of(row) != Matching::kNone) give(tracks_[matching.column_of(row)], row);
  }
  for (int row = 0; row < given; ++row) {
    if (matching.column_of(row) != Matching::kNone) continue;
    if (count() == kMaxTracked) {  // the least prominent makes room
      const auto spare = std::find_if(tracks_.rbegin(), tracks_.rend(),
                                      [](const TrackState& track) { return !track.detection.vouches(); });
      *spare = TrackState::unseen(grid_.cells_of(supplied_[row]));
      give(*spare, row);
    } else {
      give(tracks_.emplace_back(TrackState::unseen(grid_.cells_of(supplied_[row]))), row);
    }
  }
  drop_and_rank();
  return given > 0;
}

}  // namespace harec
