// Once a pipeline has met a scene, it allocates nothing while people come and go and the light changes.
#include <new>

#include "expect.hpp"
#include "harec/pipeline.hpp"
#include "picture.hpp"

namespace {

constexpr int kWidth = 160;
constexpr int kHeight = 120;
constexpr int kRoundFrames = 120;

long allocations = 0;

enum class Given : std::uint8_t { nothing, boxes, mask };

// Three people cross the picture. In the second round the light is switched and the camera nudged.
void check(Given given, bool gaussian_background) {
  harec::Settings settings;
  settings.gaussian_background = gaussian_background;
  for (const std::string& name : harec::descriptor_names()) settings.blocks.push_back({name, {}});
  settings.glimpses = settings.people_only = true;
  harec::Pipeline pipeline(settings);
  Picture frame(kWidth, kHeight, {3});
  Picture mask(kWidth, kHeight);
  std::vector<harec::Box> boxes(3);
  const std::vector<harec::Steering> steering(harec::kMaxPeople, {1, 1, -0.2F, -0.4F, 0.2F, 0.4F});
  harec::Hints hints;
  if (given == Given::boxes) hints.boxes = &boxes;
  if (given == Given::mask) hints.mask = mask.view();
  std::size_t rows = 0;
  for (int number = 0; number < 2 * kRoundFrames; ++number) {
    const int time = number % kRoundFrames;
    const bool steady_state = number >= kRoundFrames;
    const bool disturbed = steady_state && time > 100;
    frame.paint(0, 0, kWidth, kHeight, [&](int x, int y) {
      return (130 + texture(x + (disturbed ? 3 : 0), y, 6)) / (disturbed && x < 80 ? 2 : 1);
    });
    mask.paint(0, 0, kWidth, kHeight, [](int, int) { return 0; });
    for (int person = 0; person < 3; ++person) {
      const int left = person == 1 ? kWidth + 10 - 2 * time : 2 * time - 20;
      const int top = 2 + 40 * person;
      for (Picture* picture : {&frame, &mask}) picture->paint(left, top, 10, 28, [](int, int) { return 30; });
      boxes[person] = {static_cast<float>(left), static_cast<float>(top), 10, 28};
    }
    const long before = allocations;
    pipeline.push(frame.view(), number == 0 ? 0 : 1.0 / 15, hints);
    pipeline.steer(steering.data());
    EXPECT(number > 0 || allocations > before);  // the counter works
    EXPECT(!steady_state || allocations == before);
    if (steady_state) rows += std::min(pipeline.described().size(), pipeline.glimpses().ids.size());
  }
  EXPECT(rows > 50);
}

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main() {
  check(Given::nothing, false);
  check(Given::nothing, true);
  check(Given::boxes, false);
  check(Given::mask, false);
}
