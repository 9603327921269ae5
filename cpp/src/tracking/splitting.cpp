#include "tracking/splitting.hpp"

#include <array>

#include "tracking/association.hpp"

namespace harec {
namespace {

// How long a track's blobs, or its one blob, must look like two bodies.
constexpr float kApartS = 0.2F;
constexpr float kPartedS = 0.5F;  // the most time apart that the two halves of a pair are credited with
constexpr float kPairedS = 0.25F;
constexpr int kMovementWeight = 4;       // of a cell that has just moved, in choosing a core
constexpr float kComparable = 1 / 3.0F;  // a stray's area over the body's: it is another body
constexpr float kFurtherOff = 0.1F;      // it may be, if it is upright
constexpr float kVisitorArea = 0.3F;     // of a resting person's
constexpr float kStepping = 0.1F;        // the share of the legs' box that has just moved

Part* find_core(int index, const TrackState& track, Parts& parts, const Grid& grid) {
  const auto weight = [&](const Part& part) {
    return std::pair(!foreign(track, part.rect, grid), part.area + kMovementWeight * part.recent);
  };
  Part* core = nullptr;
  for (Part& part : parts) {
    if (part.owned_by(index) && (core == nullptr || weight(part) > weight(*core))) core = &part;
  }
  return core;
}

// Two raised arms make two tall columns too, but stand still.
bool steps(const Rect& figure, const Evidence& evidence) {
  const Rect legs{figure.left, figure.bottom - figure.height() / 3, figure.right, figure.bottom};
  std::ptrdiff_t moved = 0;
  for (int y = legs.top; y < legs.bottom; ++y) {
    const std::uint8_t* row = evidence.foreground.stillness().data() + evidence.grid.index(legs.left, y);
    moved +=
        std::count_if(row, row + legs.width(), [](int stillness) { return stillness < kStillnessPerS / 2; });
  }
  return ratio(static_cast<int>(moved), legs.area()) > kStepping;
}

void part_company(TrackStates& tracks, TrackState& track, const Blob& body, Part& stray, const Crowd& crowd,
                  const Grid& grid) {
  stray.owners = 0;
  if (!stray.moves()) return;
  if (track.whole() || track.confined()) track.move_to(body.rect.box());
  const float share = ratio(stray.area, body.area);
  if (share < (upright(stray.rect) ? kFurtherOff : kComparable) || stray.area < smallest_person(grid)) return;
  TrackState companion = TrackState::first_seen(stray, grid);
  companion.departure.share_course(track.departure);
  if (track.confined()) {
    if (crowd.full_figure(stray)) companion.home = stray.rect;
    track.departure.origin = body.rect;
  }
  companion.velocity_x = track.velocity_x;
  companion.active_s = track.active_s;
  if (share >= kComparable && !track.candidate()) companion.stage = Stage::followed;
  track.move_to(body.rect.box());
  track.last_seen = body.rect;
  track.area = static_cast<float>(body.area);
  stray.owners = add_track(tracks, companion);
}

void update_home(TrackState& track, const Part& core, const Crowd& crowd) {
  const bool replaces = core.rect.height() >= track.home.height() || track.home.gap(core.rect) > 0;
  if (!crowd.present()) {
    track.home = {};
  } else if (crowd.full_figure(core) && !core.shared() && replaces) {
    track.home = core.rect;
  }
}

// Lets go of parts that no longer fit one body: a companion who walks off, or a chair left behind.
void shed_strays(TrackStates& tracks, int index, const Part& core, Parts& parts, const Crowd& crowd,
                 const Grid& grid, float elapsed) {
  TrackState& track = tracks[index];
  std::array<Part*, Parts::kMax> strays{};
  auto end = strays.begin();
  for (Part& part : parts) {
    if (&part != &core && part.owners == owner_bit(index)) *end++ = &part;
  }
  Blob body = static_cast<const Blob&>(core);
  const auto joins = [&](const Part* piece) {
    const bool stays = stays_with(track, body, *piece, grid);
    if (stays) body.add(*piece);
    return stays;
  };
  // The second pass takes the pieces that the grown body now reaches.
  for (int pass = 0; pass < 2; ++pass) end = std::remove_if(strays.begin(), end, joins);
  track.apart_s = body.area < parts.of(index).area ? track.apart_s + elapsed : 0;
  if (track.apart_s < kApartS) return;
  std::for_each(strays.begin(), end,
                [&](Part* stray) { part_company(tracks, track, body, *stray, crowd, grid); });
}

// Someone at rest whose foreground grows, while they themselves have not changed, has a visitor.
void split_visitor(TrackStates& tracks, int index, Parts& parts, const Evidence& evidence) {
  TrackState& track = tracks[index];
  const Blob& resting = track.resting_place.foreground();
  const int extra = parts.of(index).area - resting.area;
  if (!track.resting_place.known() || several(parts.group_of(index)) ||
      ratio(extra, resting.area) < kVisitorArea || !track.resting_place.showing(evidence)) {
    return;
  }
  Measurement visitor;
  parts.for_each_run_of(index, evidence.finder, [&](const Run& run) {
    const std::uint8_t* row = evidence.foreground.stillness().data() + evidence.grid.index(0, run.y);
    for (int x = run.left; x < run.right; ++x) {
      if (row[x] < kStillnessPerS / 2) visitor.rect = visitor.rect.joined({x, run.y, x + 1, run.y + 1});
    }
  });
  visitor.area = extra;
  if (visitor.rect.empty()) return;
  TrackState comer = TrackState::first_seen(visitor, evidence.grid);
  comer.stage = Stage::followed;
  comer.departure.whole = true;
  const Owners bit = add_track(tracks, comer);
  for (Part& part : parts) part.owners |= part.owned_by(index) && part.rect.gap(visitor.rect) < 0 ? bit : 0;
  track.move_to(resting.rect.box());
  track.area = static_cast<float>(resting.area);
  track.unobstructed_s = track.covered_s = 0;
}

// Two people who came in side by side are one blob until this tells them apart.
void split_pair(TrackStates& tracks, TrackState& track, Part& core, const Evidence& evidence, float elapsed) {
  Rect left;
  Rect right;
  const bool pair = !core.shared() && track.whole() && !track.candidate() && !track.down() &&
                    two_abreast(evidence.finder, core.blob, left, right) && steps(left, evidence) &&
                    steps(right, evidence);
  track.paired_s = std::max(track.paired_s + (pair ? elapsed : -elapsed), 0.0F);
  if (!pair || track.paired_s < kPairedS || tracks.size() == kMaxTracked) return;
  track.paired_s = 0;
  track.area /= 2;
  track.alone_s += 1;  // or they would be joined again as newcomers
  track.separate_s = std::min(track.separate_s, kPartedS);
  track.body = {};
  track.appearance = {};
  TrackState companion = track;
  companion.id = 0;
  companion.introduced = companion.leading = false;
  companion.detection = {};
  track.box = left.box();
  companion.box = right.box();
  core.owners |= add_track(tracks, companion);
}

}  // namespace

void split_tracks(TrackStates& tracks, Parts& parts, const Crowd& crowd, const Evidence& evidence,
                  float elapsed) {
  // Backwards, so that the tracks that this adds are passed over.
  for (int index = static_cast<int>(tracks.size()) - 1; index >= 0; --index) {
    Part* core = find_core(index, tracks[index], parts, evidence.grid);
    if (core == nullptr) continue;
    tracks[index].core = core->rect;
    update_home(tracks[index], *core, crowd);
    shed_strays(tracks, index, *core, parts, crowd, evidence.grid, elapsed);
    split_visitor(tracks, index, parts, evidence);
    split_pair(tracks, tracks[index], *core, evidence, elapsed);
  }
}

}  // namespace harec
