#include "recall.hpp"

#include <stdexcept>

namespace harec {
namespace {

constexpr float kSameScene = 0.5F;  // correlation of slopes, which a change of light leaves alone
constexpr int kSteepest = 24;       // grey levels; a few strong edges must not decide
constexpr std::int64_t kLargestId = std::int64_t{1} << 52;

std::vector<std::uint8_t> packed(const Bytes& plane, const Grid& grid) {
  std::vector<std::uint8_t> cells;
  for (int y = 0; y < grid.height; ++y) {
    cells.insert(cells.end(), plane.data() + grid.index(0, y), plane.data() + grid.index(grid.width, y));
  }
  return cells;
}

Bytes unpacked(const std::vector<std::uint8_t>& cells, const Grid& grid) {
  Bytes plane;
  plane.reset(grid);
  for (int y = 0; y < grid.height; ++y) {
    std::copy_n(&cells[static_cast<std::size_t>(y) * grid.width], grid.width, &plane[grid.index(0, y)]);
  }
  return plane;
}

// Correlates the slopes of the picture with the backdrop's, where nobody hid that.
float likeness(const Bytes& image, const Backdrop& backdrop) {
  const Grid& grid = backdrop.grid;
  const Bytes& earlier = backdrop.expected;
  const Rect inner = grid.bounds().grown(-1);
  std::int64_t both = 0;
  std::int64_t now = 1;
  std::int64_t then = 1;
  for (int y = inner.top; y < inner.bottom; ++y) {
    for (int cell = grid.index(inner.left, y); cell < grid.index(inner.right, y); ++cell) {
      if (backdrop.hidden[cell] != 0) continue;
      for (const int step : {1, grid.stride}) {
        const int a = std::clamp(image[cell + step] - image[cell - step], -kSteepest, kSteepest);
        const int b = std::clamp(earlier[cell + step] - earlier[cell - step], -kSteepest, kSteepest);
        both += a * b;
        now += a * a;
        then += b * b;
      }
    }
  }
  return static_cast<float>(static_cast<double>(both) /
                            std::sqrt(static_cast<double>(now) * static_cast<double>(then)));
}

}  // namespace

Memory memory_of(const Grid& grid, const MotionSegmenter& segmenter, const Tracker& tracker) {
  Memory memory;
  tracker.remember(memory);
  if (grid.width == 0 || !segmenter.knows(grid)) {
    return {0, 0, {}, {}, {}, {}, memory.last_id};
  }
  memory.frame_width = grid.frame_width;
  memory.frame_height = grid.frame_height;
  memory.background = packed(segmenter.background(), grid);
  memory.foreground = packed(segmenter.foreground(), grid);
  return memory;
}

void check_memory(const Memory& memory) {
  const auto side = [](int pixels) { return pixels >= kMinFrameSide && pixels <= kMaxFrameSide; };
  const bool sized = side(memory.frame_width) && side(memory.frame_height);
  const std::size_t cells = sized ? Grid::over(memory.frame_width, memory.frame_height).cells() : 0;
  const auto near_frame = [](const Box& box) {
    return std::abs(box.x) + std::abs(box.y) + std::abs(box.width) + std::abs(box.height) <
           16 * kMaxFrameSide;
  };
  const auto sound = [&](const RememberedPerson& person) {
    const auto same = [&](const RememberedPerson& other) { return other.id == person.id; };
    return person.id > 0 && person.id <= memory.last_id && near_frame(person.extent) &&
           near_frame(person.body) && std::count_if(memory.people.begin(), memory.people.end(), same) == 1;
  };
  if ((sized || memory.frame_width == 0) && memory.background.size() == cells &&
      memory.foreground.size() == cells && memory.last_id >= 0 && memory.last_id < kLargestId &&
      memory.people.size() <= kMaxTracked && memory.screens.size() <= Screens::kMax &&
      std::all_of(memory.people.begin(), memory.people.end(), sound) &&
      std::all_of(memory.screens.begin(), memory.screens.end(), near_frame)) {
    return;
  }
  throw std::invalid_argument("expected a memory that a scene has made");
}

void take_up(const Memory& memory, const Grid& grid, const Bytes& image, const Bytes& allowed,
             MotionSegmenter& segmenter, Tracker& tracker) {
  if (!grid.same_frame(memory.frame_width, memory.frame_height)) return;
  const Backdrop earlier{grid, unpacked(memory.background, grid), unpacked(memory.foreground, grid)};
  if (likeness(image, earlier) < kSameScene) return;
  tracker.restore(memory);
  segmenter.resume(earlier, image, allowed, tracker);
}

}  // namespace harec
