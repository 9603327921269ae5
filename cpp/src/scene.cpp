#include "harec/scene.hpp"

#include <utility>

#include "background/channel_picker.hpp"
#include "imaging/bytes.hpp"
#include "imaging/steadier.hpp"
#include "imaging/working_image.hpp"
#include "motion_segmenter.hpp"
#include "recall.hpp"
#include "tracking/silhouettes.hpp"

namespace harec {
namespace {

constexpr int kSkimMargin = 4;  // cells that a limb may cross between two frames

}  // namespace

struct Scene::State {
  Grid grid;
  Steadier steadier;
  ChannelPicker picker;
  ImageView seen;
  Bytes image;
  bool skimmed = false;       // only parts of `image` are of the last frame
  float unpicked_s = 0;       // since the picker last saw a frame
  std::vector<Byte> ignored;  // the caller's mask, in packed rows
  int ignored_width = 0;
  int ignored_height = 0;
  Bytes allowed;
  Bytes boxed;  // the foreground within supplied boxes
  MotionSegmenter segmenter;
  Silhouettes silhouettes;
  Tracker tracker;
  bool cropped = false;
  std::vector<Box> whole_frame{1};
  std::optional<Memory> recalled;  // until a frame shows whether it is of this scene

  enum class Source : std::uint8_t { nothing, segmenter, boxes, mask };
  Source source = Source::nothing;  // of the foreground
  Status status = Status::calibrating;
  std::vector<Track> tracks;
  std::vector<Target> targets;

  explicit State(bool people_only) : tracker(people_only) {}
  void report();
  void mark_allowed();
  void resize(const ImageView& frame);
  // Makes `seen` and `image`.
  void look(ImageView frame, float elapsed, bool segmenting);
  // The segmenter takes some frames only; unless `fresh`, the last of them will do.
  const Bytes& foreground(bool fresh);
};

void Scene::State::mark_allowed() {
  allowed.reset(grid);
  const auto stretch = [&](int cell, int size, int frame_size) {
    return static_cast<std::size_t>(std::int64_t{2 * cell + 1} * grid.step * size / (2 * frame_size));
  };
  for (int y = 0; y < grid.height; ++y) {
    const std::size_t row = stretch(y, ignored_height, grid.frame_height) * ignored_width;
    for (int x = 0; x < grid.width; ++x) {
      allowed[grid.index(x, y)] =
          flag(ignored.empty() || ignored[row + stretch(x, ignored_width, grid.frame_width)] == 0);
    }
  }
}

void Scene::State::resize(const ImageView& frame) {
  const Grid next = Grid::over(frame.width, frame.height);
  tracker.resize(next);
  grid = next;
  image.reset(grid);
  boxed.reset(grid);
  silhouettes.reset(grid);
  mark_allowed();
}

void Scene::State::look(ImageView frame, float elapsed, bool segmenting) {
  const Shift shift = segmenting ? steadier.update(frame, elapsed) : Shift{};
  frame.shift_x = shift.x;
  frame.shift_y = shift.y;
  unpicked_s += elapsed;
  seen = picker.view(frame);
  if (skimmed) {
    for (const TrackState& track : tracker.tracks()) {
      if (!track.stays_put()) shrink_frame(seen, grid, track.rect().grown(kSkimMargin), image);
    }
    return;
  }
  shrink_frame(seen, grid, grid.bounds(), image);  // first, so that the picker finds its rows in the cache
  const float waited = std::exchange(unpicked_s, 0);
  if (segmenting && segmenter.knows(grid) &&
      picker.update(frame, grid, allowed, segmenter.foreground(), waited)) {
    seen = picker.view(frame);
    shrink_frame(seen, grid, grid.bounds(), image);
    picker.translate(frame, image, segmenter.foreground(), segmenter.recolour());
  }
}

const Bytes& Scene::State::foreground(bool fresh) {
  const auto segmented = [&]() -> const Bytes& {
    return fresh ? segmenter.latest_foreground(image, allowed) : segmenter.foreground();
  };
  if (source == Source::mask) return silhouettes.cells();
  if (source == Source::segmenter) return segmented();
  boxed.reset(grid);
  if (source == Source::nothing) return boxed;
  const Bytes& all = segmented();
  for (const Track& track : tracks) {
    const Rect rect = grid.cells_of(track.box);
    for (int y = rect.top; y < rect.bottom && !rect.empty(); ++y) {
      std::copy_n(all.data() + grid.index(rect.left, y), rect.width(), &boxed[grid.index(rect.left, y)]);
    }
  }
  return boxed;
}

void Scene::State::report() {
  tracks.clear();
  targets.clear();
  if (status == Status::no_signal) return;
  tracker.report(targets);
  for (const Target& target : targets) {
    if (target.reported) tracks.push_back(target);
  }
}

Scene::Scene(bool people_only, bool cropped) : state_(std::make_unique<State>(people_only)) {
  state_->cropped = cropped;
  state_->tracks.reserve(kMaxPeople);
  state_->targets.reserve(kMaxTracked);
}

Scene::~Scene() = default;

void Scene::ignore(const ImageView& mask) {
  State& state = *state_;
  state.ignored.clear();
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) state.ignored.push_back(*mask.at(x, y));
  }
  state.ignored_width = mask.width;
  state.ignored_height = mask.height;
  state.mark_allowed();
}

void Scene::reset() {
  State& state = *state_;
  state.grid = {};
  state.skimmed = false;
  state.unpicked_s = 0;
  state.source = State::Source::nothing;
  state.steadier.reset();
  state.picker.reset();
  state.segmenter.reset();
  state.tracker.reset();
  state.recalled.reset();
  state.status = Status::calibrating;
  state.report();
}

void Scene::update(const ImageView& frame, double elapsed, const Hints& hints) {
  State& state = *state_;
  const Grid& grid = state.grid;
  if (!grid.same_frame(frame.width, frame.height)) {
    state.resize(frame);
  }
  const auto seconds = static_cast<float>(std::min(elapsed, 3600.0));
  using Source = State::Source;
  state.skimmed = state.source == Source::segmenter && !hints.mask && hints.boxes == nullptr &&
                  !state.cropped && state.segmenter.passes_over(grid, seconds);
  state.look(frame, seconds, !hints.mask);
  state.tracker.wait(seconds);
  const std::vector<Box>* boxes = hints.boxes;
  bool signal = true;
  if (hints.mask) {
    state.silhouettes.update(*hints.mask, state.allowed);
    state.tracker.go_blind();
    state.status = Status::ok;
  } else {
    // Supplied boxes need the segmenter too: it knows the shapes inside them.
    signal = state.skimmed || state.segmenter.sees(grid, state.image);
    if (signal && state.recalled) {
      take_up(*state.recalled, grid, state.image, state.allowed, state.segmenter, state.tracker);
      state.recalled.reset();
    }
    if (!signal && boxes != nullptr) state.tracker.go_blind();
    state.status = signal ? state.segmenter.update(grid, state.image, state.allowed, seconds, state.tracker)
                          : Status::no_signal;
  }
  state.source = hints.mask ? Source::mask
                 : !signal  ? Source::nothing
                 : boxes    ? Source::boxes
                            : Source::segmenter;
  if (boxes == nullptr && state.cropped && signal) {
    state.whole_frame[0] = {0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
    boxes = &state.whole_frame;
  } else if (boxes == nullptr && hints.mask) {
    boxes = &state.silhouettes.boxes();
  }
  if (boxes != nullptr) {
    const bool anyone = state.tracker.supply(*boxes, state.image, state.allowed);
    if (signal || anyone) state.status = Status::ok;
  }
  state.report();
}

void Scene::judge(std::int64_t id, const Judgement& judgement, float elapsed) {
  state_->tracker.judge(id, judgement, state_->image, elapsed);
  state_->report();
}

Memory Scene::remember() const {
  if (state_->recalled) return *state_->recalled;
  Memory memory = memory_of(state_->grid, state_->segmenter, state_->tracker);
  memory.channel = state_->picker.choice();
  return memory;
}

void Scene::recall(Memory memory) {
  check_memory(memory);
  reset();
  state_->tracker.skip_ids(memory.last_id);
  state_->picker.resume(memory.channel);
  state_->recalled = std::move(memory);
}

Status Scene::status() const { return state_->status; }
const std::vector<Track>& Scene::tracks() const { return state_->tracks; }
const std::vector<Target>& Scene::targets() const { return state_->targets; }
ImageView Scene::seen_frame() const { return state_->seen; }
bool Scene::skimmed() const { return state_->skimmed; }
ImageView Scene::working_foreground() const { return view_of(state_->foreground(false), state_->grid); }

ImageView Scene::working_luma() {
  State& state = *state_;
  if (std::exchange(state.skimmed, false))
    shrink_frame(state.seen, state.grid, state.grid.bounds(), state.image);
  return view_of(state.image, state.grid);
}

void Scene::draw_foreground(std::uint8_t* out) const {
  const Grid& grid = state_->grid;
  if (grid.width == 0) return;
  const Bytes& cells = state_->foreground(true);
  std::fill_n(out, static_cast<std::size_t>(grid.frame_width) * grid.frame_height, 0);
  for (int y = 0; y < grid.height; ++y) {
    for_each_run(cells.data() + grid.index(0, y), grid.width, [&](int left, int right) {
      const Rect pixels = grid.pixels_of({left, y, right, y + 1});
      for (int line = pixels.top; line < pixels.bottom; ++line) {
        std::fill_n(out + static_cast<std::ptrdiff_t>(line) * grid.frame_width + pixels.left, pixels.width(),
                    255);
      }
    });
  }
}

}  // namespace harec
