// Reads its input as a script: settings, then a stream of frames, hints and calls. The frames are drawn
// (a room, light, noise, moving blocks), because raw bytes would never get as far as the tracker.
#include <array>
#include <cmath>
#include <cstring>
#include <set>
#include <stdexcept>

#include "expect.hpp"
#include "harec/pipeline.hpp"
#include "picture.hpp"

namespace {

constexpr int kPixelBudget = 1'500'000;  // for one input

class Script {
 public:
  Script(const std::uint8_t* data, std::size_t size) : next_(data), end_(data + size) {}

  bool ended() const { return next_ == end_; }
  int byte() { return ended() ? 0 : *next_++; }
  int below(int count) { return byte() % count; }
  bool one_in(int count) { return below(count) == count - 1; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  // Any bit pattern now and then, otherwise near the range from 0 to `usual`.
  float number(int usual) {
    if (!one_in(16)) return static_cast<float>((byte() - 20) * usual) / 200;
    std::array<std::uint8_t, sizeof(float)> bits{};
    for (std::uint8_t& part : bits) part = static_cast<std::uint8_t>(byte());
    float value = 0;
    std::memcpy(&value, bits.data(), sizeof value);
    return value;
  }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
};

harec::Settings read_settings(Script& script) {
  harec::Settings settings;
  for (const std::string& name : harec::descriptor_names()) {
    if (!settings.blocks.empty() && script.one_in(2)) continue;
    const int parts = 1 + script.below(harec::kMaxWindowParts);
    settings.blocks.push_back(
        {name,
         {static_cast<harec::Statistic>(script.below(3)), script.pick({1.0, 0.01, 0.3, 4.0}),
          script.below(parts), parts, script.one_in(2), 1}});
  }
  settings.look_interval = script.pick({0.06, 0.06, 0.01, 1.0});
  settings.answer_interval = script.pick({0.2, 0.2, 0.01, 1.0});
  settings.gaussian_background = script.one_in(4);
  settings.cropped = script.one_in(8);
  settings.glimpses = !script.one_in(8);
  settings.people_only = settings.glimpses && script.one_in(2);
  return settings;
}

struct Figure {
  int x, y, width, height, level, step_x, step_y, growth;
};

struct Stage {
  int width = 64;
  int height = 48;
  Layout layout;
  int gain = 16;  // in sixteenths
  int shift = 0;
  int noise = 0;
  int grain = 8;
  double elapsed = 0.07;
  int hints = 0;  // 1: boxes, 2: a mask, 3: both
  std::vector<Figure> figures;

  void resize(Script& script) {
    const auto side = [&] {
      return script.one_in(8) ? script.pick({harec::kMaxFrameSide, 1921, 640, 333})
                              : harec::kMinFrameSide + script.below(120);
    };
    width = side();
    height = side();
    if (width * height > kPixelBudget / 4)
      (script.one_in(2) ? width : height) = harec::kMinFrameSide + script.below(16);
  }

  void add_figures(Script& script) {
    for (int count = script.pick({1, 1, 2, 12}); count > 0 && figures.size() < 48; --count) {
      figures.push_back({script.byte() * width / 256, script.byte() * height / 256,
                         1 + script.byte() * width / 900, 1 + script.byte() * height / 400, script.byte(),
                         script.below(7) - 3, script.below(3) - 1, script.below(3) - 1});
    }
  }

  void draw(int number, Picture& frame, Picture& mask) {
    frame.paint(0, 0, width, height, [&](int x, int y) {
      return (90 + texture(x + shift, y, grain)) * gain / 16 +
             texture(x + 31 * number, y + number, 1) * noise / 64;
    });
    for (Figure& figure : figures) {
      figure.x += figure.step_x;
      figure.y += figure.step_y;
      figure.height += figure.growth;
      frame.paint(figure.x, figure.y, figure.width, figure.height, [&](int, int) { return figure.level; });
      mask.paint(figure.x, figure.y, figure.width, figure.height,
                 [&](int x, int y) { return noise > 100 ? texture(x, y, 1) / 32 : 1; });
    }
  }
};

void ignore_some(Script& script, harec::Scene& scene) {
  const int width = 1 + script.byte();
  Picture mask(width, 1 + script.byte());
  const int share = script.below(65);
  mask.paint(0, 0, 256, 256, [&](int x, int y) { return texture(x, y, 9) < share ? 1 : 0; });
  scene.ignore(mask.view());
}

void change_something(Script& script, Stage& stage, harec::Pipeline& pipeline) {
  switch (script.below(16)) {
    case 0:
      return stage.resize(script);
    case 1:
      stage.layout = Layout::numbered(script.byte());
      return;
    case 2:
      stage.gain = script.below(40);
      return;
    case 3:
      stage.shift = script.below(12);
      return;
    case 4:
      stage.noise = script.pick({0, 6, 30, 255});
      return;
    case 5:
      stage.grain = 1 + script.below(40);
      return;
    case 6:
      stage.elapsed = script.pick({0.07, 0.033, 0.25, 0.07, 0.0, 1e-9, 2.0, 1e300});
      return;
    case 7:
      stage.hints = script.pick({0, 0, 1, 2, 3});
      return;
    case 8:
      return script.one_in(4) ? pipeline.reset() : ignore_some(script, pipeline.scene());
    case 9:
      for (Figure& figure : stage.figures) figure.step_x = figure.step_y = figure.growth = 0;
      return;
    case 11:
      return pipeline.recall(pipeline.scene().remember());
    case 10:
      if (!stage.figures.empty()) stage.figures.erase(stage.figures.begin());
      return;
    default:
      return stage.add_figures(script);
  }
}

// Returns the ids of the targets.
std::set<std::int64_t> check_tracks(harec::Pipeline& pipeline, const Stage& stage) {
  std::set<std::int64_t> ids;
  EXPECT(pipeline.tracks().size() <= harec::kMaxPeople);
  for (const auto& [id, box] : pipeline.tracks()) {
    EXPECT(id > 0 && ids.insert(id).second);
    EXPECT(box.x >= 0 && box.width >= 1 && box.x + box.width <= static_cast<float>(stage.width) + 0.01F);
    EXPECT(box.y >= 0 && box.height >= 1 && box.y + box.height <= static_cast<float>(stage.height) + 0.01F);
  }
  for (const harec::Target& target : pipeline.scene().targets()) ids.insert(target.id);
  EXPECT(ids.size() == pipeline.scene().targets().size() && ids.size() <= harec::kMaxPeople);
  return ids;
}

void check_results(harec::Pipeline& pipeline, const Stage& stage) {
  const std::set<std::int64_t> ids = check_tracks(pipeline, stage);
  for (const std::int64_t id : pipeline.described()) EXPECT(ids.count(id) == 1);
  const float* rows = pipeline.features();
  EXPECT(std::all_of(rows, rows + pipeline.described().size() * pipeline.feature_size(),
                     [](float value) { return std::isfinite(value); }));
  const harec::Glimpses& glimpses = pipeline.glimpses();
  for (const std::int64_t id : glimpses.ids) EXPECT(ids.count(id) == 1);
  for (const float value : glimpses.geometry) EXPECT(std::isfinite(value));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Script script(data, size);
  harec::Pipeline pipeline(read_settings(script));
  Stage stage;
  for (int number = 0, pixels = 0; !script.ended() && pixels < kPixelBudget; ++number) {
    if (script.one_in(4)) change_something(script, stage, pipeline);
    pixels += std::max(stage.width * stage.height, 8000);
    Picture frame(stage.width, stage.height, stage.layout);
    Picture mask(stage.width, stage.height, Layout::numbered(number % 32));
    stage.draw(number, frame, mask);
    std::vector<harec::Box> boxes((stage.hints & 1) != 0 ? script.pick({1, 1, 0, 2, 20}) : 0);
    for (harec::Box& box : boxes) {
      box = {script.number(stage.width), script.number(stage.height), script.number(stage.width),
             script.number(stage.height)};
    }
    harec::Hints hints;
    if ((stage.hints & 1) != 0) hints.boxes = &boxes;
    if ((stage.hints & 2) != 0) hints.mask = mask.view();
    try {
      pipeline.push(frame.view(), stage.elapsed, hints);
    } catch (const std::invalid_argument&) {
      EXPECT(!boxes.empty());  // nothing else here breaks the rules
      continue;
    }
    check_results(pipeline, stage);
    std::vector<harec::Steering> answers(pipeline.glimpses().ids.size());
    for (harec::Steering& answer : answers) {
      answer = {script.number(2),  script.number(1), -script.number(2),
                -script.number(2), script.number(2), script.number(2)};
    }
    pipeline.steer(answers.data());
    check_tracks(pipeline, stage);  // an answer can end a target that has just been described
    if (script.one_in(8)) pipeline.scene().draw_foreground(Picture(stage.width, stage.height).bytes().data());
  }
  return 0;
}
