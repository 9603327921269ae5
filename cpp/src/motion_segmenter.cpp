#include "motion_segmenter.hpp"

#include <functional>
#include <utility>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr float kMaxStepS = 0.5F;  // nothing is extrapolated over a longer gap
constexpr float kMinStepS = 0.001F;
constexpr float kCalibrationS = 0.19F;
constexpr float kYoungS = 5;
constexpr float kSegmentIntervalS = 0.045F;  // every second frame at 25 or 30 a second
// While everyone in view has long been at rest, and nothing else moves, half as often is enough.
constexpr float kLongRestS = 25;
constexpr float kRestingIntervalS = 0.11F;
constexpr float kSweepIntervalS = 0.075F;
constexpr float kLearnIntervalS = 0.19F;
constexpr int kAbandoned = 2 * kStillnessPerS;  // foreground that is nobody's and this still is furniture

void compare(const Bytes& image, const Bytes& allowed, float elapsed, Background& background,
             Foreground& foreground) {
  background.relight(image, foreground.mask());
  foreground.update(image, background, allowed, elapsed);
}

}  // namespace

void MotionSegmenter::reset() {
  grid_ = {};
  signal_.reset();
}

void MotionSegmenter::start_over(const Grid& grid, const Bytes& image, const Warp& warp,
                                 const TrackStates& tracks) {
  backdrop_.grid = grid_;
  backdrop_.expected = background_.expected();
  rebuild(grid, image, warp, tracks);
}

// The picture becomes the background, except that the backdrop is put back behind people.
void MotionSegmenter::rebuild(const Grid& grid, const Bytes& image, const Warp& warp,
                              const TrackStates& tracks) {
  grid_ = grid;
  background_.reset(grid, image);
  for (const TrackState& person : tracks) {
    if (person.candidate() || backdrop_.grid.width == 0) continue;
    restore_behind(person.rect(), backdrop_, warp, grid, image, background_);
  }
  foreground_.reset(grid);
  ghosts_.reset(grid);
  finder_.reset(grid);
  parts_.reset(grid, finder_);
  held_.reset(grid);
  backdrop_.expected = image;  // sized now, so that a later disturbance allocates nothing
  backdrop_.hidden = held_;
  settled_s_ = unswept_s_ = unlearnt_s_ = 0;
  resting_ = false;
}

void MotionSegmenter::sweep_ghosts(const Bytes& image, const TrackStates& tracks) {
  arrivals_.clear();
  for (const TrackState& person : tracks) {
    if (person.whole() && person.rect().gap(person.departure.origin) > 0) {
      arrivals_.push_back({person.rect(), static_cast<int>(person.area)});
    }
  }
  ghosts_.sweep(image, settled_s_ < kYoungS, arrivals_, background_, foreground_);
  unswept_s_ = 0;
}

void MotionSegmenter::hold_people(const TrackStates& tracks) {
  held_.reset(grid_);
  for (const TrackState& person : tracks) {
    const Rect rect = person.territory().within(grid_.bounds());
    for (int y = rect.top; y < rect.bottom && !rect.empty(); ++y) {
      const int first = grid_.index(rect.left, y);
      const Byte* changed = foreground_.changed().data() + first;
      std::transform(changed, changed + rect.width(), foreground_.mask().data() + first, &held_[first],
                     std::bit_or<Byte>());
    }
  }
}

void MotionSegmenter::absorb_abandoned(const Bytes& image) {
  for (const Run& run : finder_.runs()) {
    const int first = grid_.index(run.left, run.y);
    if (std::memchr(&held_[first], 0, run.length()) == nullptr) continue;
    for (int x = 0; x < run.length(); ++x) {
      if (held_[first + x] != 0 || foreground_.stillness()[first + x] < kAbandoned) continue;
      const Run cell{run.y, run.left + x, run.left + x + 1, run.blob};
      background_.absorb(image, cell);
      foreground_.erase(cell);
    }
  }
}

void MotionSegmenter::learn(const Bytes& image, const TrackStates& tracks) {
  hold_people(tracks);
  absorb_abandoned(image);
  background_.learn(image, foreground_.changed(), foreground_.mask(), held_, unlearnt_s_);
  unlearnt_s_ = 0;
}

void MotionSegmenter::resume(const Backdrop& earlier, const Bytes& image, const Bytes& allowed,
                             Tracker& tracker) {
  backdrop_ = earlier;
  rebuild(earlier.grid, image, {}, tracker.tracks());
  watch_.reset();
  unsegmented_s_ = untracked_s_ = 0;
  compare(image, allowed, kMinStepS, background_, foreground_);
}

bool MotionSegmenter::passes_over(const Grid& grid, float elapsed) const {
  return knows(grid) && unsegmented_s_ + elapsed < (resting_ ? kRestingIntervalS : kSegmentIntervalS);
}

Status MotionSegmenter::update(const Grid& grid, const Bytes& image, const Bytes& allowed, float elapsed,
                               Tracker& tracker) {
  if (grid_.width == 0) {
    start_over(grid, image, {}, tracker.tracks());
    watch_.reset();
    unsegmented_s_ = untracked_s_ = 0;
    return Status::calibrating;
  }
  const bool passed = passes_over(grid, elapsed);
  unsegmented_s_ = std::min(unsegmented_s_ + elapsed, kMaxStepS);
  if (!passed) segment(grid, image, allowed, tracker);
  tracker.look_ahead(unsegmented_s_ + untracked_s_);
  return settled_s_ < kCalibrationS ? Status::calibrating : Status::ok;
}

const Bytes& MotionSegmenter::latest_foreground(const Bytes& image, const Bytes& allowed) {
  if (unsegmented_s_ == 0) return foreground_.mask();
  spare_background_ = background_;
  spare_foreground_ = foreground_;
  compare(image, allowed, unsegmented_s_, spare_background_, spare_foreground_);
  return spare_foreground_.mask();
}

void MotionSegmenter::segment(const Grid& grid, const Bytes& image, const Bytes& allowed, Tracker& tracker) {
  const float elapsed = std::max(std::exchange(unsegmented_s_, 0), kMinStepS);
  resting_ = false;
  if (untracked_s_ == 0) backdrop_.hidden = foreground_.mask();
  if (!grid_.same_frame(grid.frame_width, grid.frame_height))
    start_over(grid, image, Warp::between(grid_, grid), tracker.tracks());
  compare(image, allowed, elapsed, background_, foreground_);
  const Disturbance disturbance =
      watch_.update(grid, image, background_.expected(), foreground_.stillness(), elapsed);
  untracked_s_ += elapsed;
  if (disturbance.verdict == Verdict::suspect) return;
  settled_s_ = std::min(settled_s_ + elapsed, kYoungS);
  unswept_s_ += elapsed;
  unlearnt_s_ += elapsed;
  if (unswept_s_ >= kSweepIntervalS && !finder_.blobs().empty()) sweep_ghosts(image, tracker.tracks());
  const Evidence evidence{grid_, image, background_, foreground_, finder_};
  const auto find_parts = [&] {
    finder_.find(foreground_.mask());
    parts_.collect(evidence);
  };
  find_parts();
  if (disturbance.verdict == Verdict::disturbed || parts_.show_new_light()) {
    tracker.warp(disturbance.nudge);
    start_over(grid, image, disturbance.nudge, tracker.tracks());
    compare(image, allowed, elapsed, background_, foreground_);
    find_parts();
  }
  tracker.update(evidence, parts_, watch_.steady(), std::exchange(untracked_s_, 0));
  if (unlearnt_s_ >= kLearnIntervalS) learn(image, tracker.tracks());
  const TrackStates& tracks = tracker.tracks();
  const auto rests = [](const TrackState& track) { return track.stays_put() && track.still_s > kLongRestS; };
  resting_ = !tracks.empty() && std::all_of(tracks.begin(), tracks.end(), rests);
}

}  // namespace harec
