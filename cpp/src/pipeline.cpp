#include "harec/pipeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

#include "background/gaussian_background.hpp"
#include "features/glimpser.hpp"
#include "features/person_features.hpp"
#include "scene_copy.hpp"

namespace harec {
namespace {

constexpr double kSecondOpinionSeconds = 1.5;
constexpr double kWarmUpSeconds = 0.3;
constexpr double kLongestStepSeconds = 1.5;  // across more, two looks show no common motion
// Intervals are often whole numbers of frames, and rounding in a timestamp must not decide.
constexpr double kToleranceSeconds = 0.002;
constexpr float kLargestMove = 2 * kMaxFrameSide;  // of a map, which keeps its results within an int

void require(bool holds, const char* expected) {
  if (!holds) throw std::invalid_argument(std::string("expected ") + expected);
}

bool between(double value, double low, double high) { return value >= low && value <= high; }

void check_frame(const ImageView& frame, double elapsed, const Hints& hints) {
  require(frame.data != nullptr && between(frame.width, kMinFrameSide, kMaxFrameSide) &&
              between(frame.height, kMinFrameSide, kMaxFrameSide),
          "a frame with sides from kMinFrameSide to kMaxFrameSide");
  require(std::isfinite(elapsed) && elapsed >= 0, "a finite elapsed time that is not negative");
  require(!hints.mask || (hints.mask->width == frame.width && hints.mask->height == frame.height),
          "a mask of the frame's size");
  if (hints.boxes == nullptr) return;
  for (const Box& box : *hints.boxes) {
    require(std::isfinite(box.x + box.width) && std::isfinite(box.y + box.height) && box.width > 0 &&
                box.height > 0,
            "finite boxes of positive size");
  }
}

struct Slot {
  PersonFeatures features;
  std::int64_t id = 0;  // 0 while free
  double since_look = 0;
  double settled = 0;  // the seconds for which they have been
  double paused = 0;   // and those for which looks have been left out
  bool answered = false;
  Glimpser glimpser{};
  double since_glimpse = 0;
  double glimpse_step = 0;  // between the last two
  double remembered = 0;    // the seconds that the network's memory spans
  bool glimpsed = false;
  bool rested = false;  // passed over since the last

  bool ready() const { return id != 0 && features.age() >= kWarmUpSeconds - kToleranceSeconds; }

  // Whether to leave out a look that is due. Once every window holds only stillness, more of it changes no
  // row. A look now and then keeps the last patch up with the light.
  bool pauses(const Target& target) {
    settled = target.attention == Attention::settled ? settled + since_look : 0;
    paused = settled > features.longest_window() && paused < kRestingGlimpseSeconds ? paused + since_look : 0;
    if (paused > 0) since_look = 0;
    return paused > 0;
  }
};

// Something that is done for everyone together, so that a network runs once for them all.
class Round {
 public:
  // A newcomer does not wait their turn.
  bool due(double elapsed, double interval, bool newcomer) {
    waited_ += elapsed;
    if (waited_ < interval - kToleranceSeconds && !newcomer) return false;
    waited_ = 0;
    return true;
  }

 private:
  double waited_ = 0;
};

}  // namespace

int check_settings(const Settings& settings) {
  require(between(static_cast<double>(settings.blocks.size()), 1, kMaxBlocks), "1 to 64 blocks");
  require(between(settings.look_interval, kMinIntervalSeconds, 1) &&
              between(settings.answer_interval, kMinIntervalSeconds, 1),
          "intervals of 0.01 to 1 s");
  require(settings.glimpses || !settings.people_only, "glimpses, if only people are to be reported");
  int size = 0;
  for (const auto& [descriptor, summary] : settings.blocks) {
    require(between(summary.seconds, kMinIntervalSeconds, kMaxWindowSeconds), "windows of 0.01 to 30 s");
    require(between(summary.parts, 1, kMaxWindowParts) && between(summary.part, 0, summary.parts - 1),
            "1 to 16 parts in a window, numbered from 0");
    require(between(summary.weight, 0, 1e6), "weights of 0 to 1,000,000");
    size += find_descriptor(descriptor).size;
  }
  return size;
}

struct Pipeline::State {
  Settings settings;
  int feature_size = 0;
  Scene scene;
  std::optional<SceneCopy> copy;  // which takes its place after follow()
  GaussianBackground gaussian;
  std::vector<Slot> slots;
  std::vector<std::int64_t> described;
  std::vector<float> features;
  History history;
  Glimpses glimpses;
  Round answering;
  Round glimpsing;
  int frame_width = 0;
  int frame_height = 0;

  explicit State(Settings chosen)
      : settings(std::move(chosen)),
        feature_size(check_settings(settings)),
        scene(settings.people_only, settings.cropped) {}

  const std::vector<Target>& targets() const { return copy ? copy->targets() : scene.targets(); }
  ImageView luma() { return copy ? copy->working_luma() : scene.working_luma(); }
  ImageView foreground() { return copy ? copy->working_foreground() : scene.working_foreground(); }
  void describe(const ImageView& frame, double elapsed, const Hints& hints);
  Slot& slot_of(std::int64_t id);
  ImageView silhouette_of(const Box& box, const ImageView& frame, const Hints& hints);
  void look_at_people(const ImageView& frame, double elapsed, const Hints& hints);
  void cut_glimpses(const ImageView& frame);
  void write_rows();
  void forget_answers();
  void forget_people();
};

// The person's slot, or else a free one, whose id is still 0.
Slot& Pipeline::State::slot_of(std::int64_t id) {
  for (const std::int64_t wanted : {id, std::int64_t{0}}) {
    for (Slot& slot : slots) {
      if (slot.id == wanted) return slot;
    }
  }
  return slots.emplace_back(
      Slot{PersonFeatures(settings.blocks, settings.look_interval - kToleranceSeconds)});
}

ImageView Pipeline::State::silhouette_of(const Box& box, const ImageView& frame, const Hints& hints) {
  const ImageView all = hints.mask                     ? *hints.mask
                        : settings.gaussian_background ? gaussian.foreground()
                                                       : foreground();
  // A tracker's box can lag a swinging limb.
  const float margin = 0.1F * std::max(box.width, box.height);
  const auto span = [margin](float first, float length, int pixels, int cells) {
    const float scale = static_cast<float>(cells) / static_cast<float>(pixels);
    const int begin = std::clamp(static_cast<int>((first - margin) * scale), 0, cells - 1);
    const int end = std::clamp(static_cast<int>((first + length + margin) * scale) + 1, begin + 1, cells);
    return std::pair(begin, end - begin);
  };
  const auto [left, columns] = span(box.x, box.width, frame.width, all.width);
  const auto [top, rows] = span(box.y, box.height, frame.height, all.height);
  return all.crop(left, top, columns, rows);
}

void Pipeline::State::look_at_people(const ImageView& frame, double elapsed, const Hints& hints) {
  for (Slot& slot : slots) {
    slot.since_look += elapsed;
    slot.since_glimpse += elapsed;
    const auto same = [&](const Track& track) { return track.id == slot.id; };
    if (slot.since_look > kLongestStepSeconds || std::none_of(targets().begin(), targets().end(), same)) {
      slot.id = 0;
    }
  }
  for (const Target& track : targets()) {
    Slot& slot = slot_of(track.id);
    if (slot.id == 0) {
      slot.id = track.id;
      slot.since_look = slot.settled = 0;
      slot.answered = slot.glimpsed = false;
    } else if (track.attention == Attention::obstructed) {
      slot.since_look = 0;
      continue;
    } else if (slot.since_look < settings.look_interval - kToleranceSeconds || slot.pauses(track)) {
      continue;
    }
    slot.features.add(
        {frame, track.box, silhouette_of(track.box, frame, hints), static_cast<float>(slot.since_look)});
    slot.since_look = 0;
  }
}

void Pipeline::State::cut_glimpses(const ImageView& frame) {
  std::optional<Pictures> pictures;
  for (const Target& target : targets()) {
    Slot& slot = slot_of(target.id);
    const bool due =
        target.attention == Attention::full || target.attention == Attention::sceptical ||
        (target.attention == Attention::occasional && slot.since_glimpse >= kRestingGlimpseSeconds);
    if (slot.answered && !due) {
      slot.rested = true;
      continue;
    }
    const double step = slot.rested ? kGlimpseSeconds : slot.since_glimpse;
    const bool afresh = !slot.glimpsed || (target.attention == Attention::sceptical &&
                                           slot.remembered >= kSecondOpinionSeconds);
    slot.remembered = afresh ? 0 : slot.remembered + step;
    if (!pictures) pictures.emplace(Pictures{frame, luma(), foreground(), history});
    slot.glimpser.cut(*pictures, target, afresh ? 0 : static_cast<float>(step), glimpses);
    slot.glimpse_step = slot.glimpsed ? slot.since_glimpse : 0;
    slot.since_glimpse = 0;
    slot.glimpsed = true;
    slot.rested = false;
  }
}

void Pipeline::State::forget_answers() {
  described.clear();
  glimpses.ids.clear();
  glimpses.patches.clear();
  glimpses.geometry.clear();
  glimpses.squares.clear();
}

void Pipeline::State::forget_people() {
  copy.reset();
  frame_width = frame_height = 0;
  gaussian.reset();
  history.clear();
  forget_answers();
  for (Slot& slot : slots) slot.id = 0;
  answering = glimpsing = {};
}

void Pipeline::State::write_rows() {
  for (const Track& track : targets()) {
    Slot& slot = slot_of(track.id);
    if (!slot.ready()) continue;
    slot.features.write(&features[described.size() * feature_size]);
    slot.answered = true;
    described.push_back(track.id);
  }
}

void Pipeline::State::describe(const ImageView& frame, double elapsed, const Hints& hints) {
  if (settings.gaussian_background && !hints.mask) gaussian.update(luma(), elapsed);
  const ImageView seen = settings.cropped ? frame : copy ? copy->seen_frame() : scene.seen_frame();
  const bool resized = frame.width != frame_width || frame.height != frame_height;
  frame_width = frame.width;
  frame_height = frame.height;
  if (resized) {
    for (Slot& slot : slots) slot.id = 0;
  }
  look_at_people(seen, elapsed, hints);
  forget_answers();
  const bool newcomer = std::any_of(slots.begin(), slots.end(), [&](const Slot& slot) {
    return (slot.ready() && !slot.answered) || (slot.id != 0 && !slot.glimpsed && settings.glimpses);
  });
  if (settings.glimpses) {
    history.wait(elapsed);
    if (copy ? history.due() || resized : !scene.skimmed()) history.add(luma());
    if (glimpsing.due(elapsed, kGlimpseSeconds, newcomer)) cut_glimpses(seen);
  }
  if (answering.due(elapsed, settings.answer_interval, newcomer)) write_rows();
}

Pipeline::Pipeline(Settings settings) : state_(std::make_unique<State>(std::move(settings))) {
  State& state = *state_;
  state.slots.reserve(kMaxPeople);
  state.described.reserve(kMaxPeople);
  state.glimpses.ids.reserve(kMaxPeople);
  state.glimpses.patches.reserve(kMaxPeople * kGlimpseChannels * kGlimpseSide * kGlimpseSide);
  state.glimpses.geometry.reserve(kMaxPeople * kGeometrySize);
  state.glimpses.squares.reserve(kMaxPeople * 3);
  state.features.resize(static_cast<std::size_t>(kMaxPeople) * state.feature_size);
}

Pipeline::~Pipeline() = default;

void Pipeline::reset() {
  state_->scene.reset();
  state_->forget_people();
}

void Pipeline::recall(Memory memory) {
  state_->scene.recall(std::move(memory));
  state_->forget_people();
}

void Pipeline::push(const ImageView& frame, double elapsed, const Hints& hints) {
  check_frame(frame, elapsed, hints);
  state_->copy.reset();
  state_->scene.update(frame, elapsed, hints);
  state_->describe(frame, elapsed, hints);
}

void Pipeline::follow(const Pipeline& original, const ImageView& frame, double elapsed, const Affine& map,
                      const std::optional<ImageView>& mask) {
  const Hints hints{nullptr, mask};
  check_frame(frame, elapsed, hints);
  const State& leader = *original.state_;
  require(&original != this && !leader.copy && leader.frame_width > 0,
          "an original that has been pushed a frame");
  const std::array values = {map.xx, map.xy, map.x, map.yx, map.yy, map.y};
  require(
      std::all_of(values.begin(), values.end(), [](float value) { return std::abs(value) < kLargestMove; }) &&
          std::abs(map.determinant()) > 1 / kLargestMove,
      "a map that can be undone");
  State& state = *state_;
  if (!state.copy) state.copy.emplace();
  state.copy->update(leader.scene, frame, map, state.settings.cropped);
  state.describe(frame, elapsed, hints);
}

void Pipeline::steer(const Steering* answers) {
  if (state_->copy) return;
  for (const std::int64_t id : state_->glimpses.ids) {
    const Slot& slot = state_->slot_of(id);
    state_->scene.judge(id, slot.glimpser.place(*answers++), static_cast<float>(slot.glimpse_step));
  }
}

Scene& Pipeline::scene() { return state_->scene; }
Status Pipeline::status() const { return state_->copy ? state_->copy->status() : state_->scene.status(); }
const std::vector<Track>& Pipeline::tracks() const {
  return state_->copy ? state_->copy->tracks() : state_->scene.tracks();
}
const std::vector<Target>& Pipeline::targets() const { return state_->targets(); }
const std::vector<std::int64_t>& Pipeline::described() const { return state_->described; }
const float* Pipeline::features() const { return state_->features.data(); }
const Glimpses& Pipeline::glimpses() const { return state_->glimpses; }
int Pipeline::feature_size() const { return state_->feature_size; }

}  // namespace harec
