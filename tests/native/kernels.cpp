// The scene's vectorised loops against plain references, at awkward sizes and in every memory layout.
#include <random>
#include <utility>

#include "expect.hpp"
#include "imaging/morphology.hpp"
#include "imaging/patch.hpp"
#include "imaging/steadier.hpp"
#include "imaging/working_image.hpp"
#include "picture.hpp"
#include "tracking/matching.hpp"
#include "tracking/parts.hpp"
#include "tracking/silhouettes.hpp"

using namespace harec;

namespace {

std::mt19937 random_bits(0);
int below(int count) { return static_cast<int>(random_bits() % count); }

template <typename Visit>
void for_each_cell(const Rect& rect, Visit visit) {
  for (int y = rect.top; y < rect.bottom; ++y) {
    for (int x = rect.left; x < rect.right; ++x) visit(x, y);
  }
}

template <typename Level>
Bytes plane_of(const Grid& grid, Level level) {
  Bytes plane;
  plane.reset(grid);
  for_each_cell(grid.bounds(),
                [&](int x, int y) { plane[grid.index(x, y)] = static_cast<std::uint8_t>(level(x, y)); });
  return plane;
}

Bytes random_mask(const Grid& grid, int percent) {
  return plane_of(grid, [&](int, int) { return below(100) < percent ? 255 : 0; });
}

template <typename Wanted>
void expect_mask(const Grid& grid, const Bytes& mask, Wanted wanted) {
  for_each_cell(grid.bounds(),
                [&](int x, int y) { EXPECT(mask[grid.index(x, y)] == (wanted(x, y) ? 255 : 0)); });
}

Rect around(int x, int y) { return {x - 1, y - 1, x + 2, y + 2}; }

int count_around(const Grid& grid, const Bytes& mask, int x, int y) {
  int count = 0;
  for_each_cell(around(x, y).within(grid.bounds()),
                [&](int i, int j) { count += mask[grid.index(i, j)] / 255; });
  return count;
}

void check_shrinking(int width, int height, const Layout& layout) {
  Picture picture(width, height, layout);
  for (std::size_t i = 0; i < picture.bytes().size(); ++i)
    picture.bytes()[i] = static_cast<std::uint8_t>(i * i * 2654435761U >> 24);
  const ImageView& frame = picture.view();
  const Grid grid = Grid::over(width, height);
  Bytes luma;
  luma.reset(grid);
  shrink_frame(frame, grid, grid.bounds(), luma);
  const auto quadruple = [&](int x, int y) {
    const std::uint8_t* pixel = frame.at(x, y);
    return frame.colour ? pixel[0] + 2 * pixel[frame.channel_stride] + pixel[2 * frame.channel_stride]
                        : 4 * pixel[0];
  };
  const int step = grid.step;
  for_each_cell(grid.bounds(), [&](int x, int y) {
    const int row = y * step + (step - 1) / 2;
    const int sum =
        quadruple(x * step + step / 4, row) + quadruple(x * step + 3 * step / 4, step == 2 ? row + 1 : row);
    EXPECT(luma[grid.index(x, y)] == (sum + 4) / 8);
  });
}

// Cells that the shift takes out of view stay as they were.
void check_shifted_shrinking(int width, int height, const Layout& layout) {
  Picture picture(width, height, layout);
  for (std::uint8_t& byte : picture.bytes()) byte = static_cast<std::uint8_t>(below(256));
  ImageView frame = picture.view();
  frame.shift_x = static_cast<float>(2 * below(144) - 143) / 16;
  frame.shift_y = static_cast<float>(below(288) - 144) / 16;
  const Grid grid = Grid::over(width, height);
  Bytes luma;
  luma.fill(grid, 7);
  shrink_frame(frame, grid, grid.bounds(), luma);
  const auto right = static_cast<int>(std::floor(frame.shift_x));
  const auto down = static_cast<int>(std::floor(frame.shift_y));
  const auto between = [&](int x, int y) {
    double sum = 0;
    for_each_cell({x + right, y + down, x + right + 2, y + down + 2}, [&](int i, int j) {
      const double share = (1 - std::abs(i - x - frame.shift_x)) * (1 - std::abs(j - y - frame.shift_y));
      for (const int channel : {0, 1, 1, 2}) sum += share * *frame.channel(channel).at(i, j) / 4;
    });
    return sum;
  };
  const int step = grid.step;
  for_each_cell(grid.bounds(), [&](int x, int y) {
    const Rect needed{x * step + right, y * step + down, (x + 1) * step + right + 1,
                      (y + 1) * step + down + 1};
    const bool in_view = needed.within({0, 0, width, height}).area() == needed.area();
    const int row = y * step + (step - 1) / 2;
    const double wanted = in_view ? (between(x * step + step / 4, row) +
                                     between(x * step + 3 * step / 4, step == 2 ? row + 1 : row)) /
                                        2
                                  : 7;
    EXPECT(std::abs(luma[grid.index(x, y)] - wanted) <= 1);
  });
}

// A smooth picture is drawn at known shifts and in changing light, partly behind something that stays put.
void check_steadying(const Layout& layout) {
  constexpr int kWidth = 200;
  constexpr int kHeight = 150;
  Picture picture(kWidth, kHeight, layout);
  const auto draw = [&](const Shift& shift, float gain) {
    picture.paint(0, 0, kWidth, kHeight, [&](int column, int row) {
      const float x = static_cast<float>(column) - (column < 30 ? 0 : shift.x);
      const float y = static_cast<float>(row) - (column < 30 ? 0 : shift.y);
      return static_cast<int>(gain * (120 + 40 * std::sin(x * (0.15F + x / 900) + y / 9) +
                                      40 * std::sin(y * (0.2F + y / 700) - x / 13)));
    });
    return picture.view();
  };
  Steadier steadier;
  for (const float gain : {1.0F, 1.0F, 0.6F}) {
    const Shift found = steadier.update(draw({}, gain), 0.03F);
    EXPECT(found.x == 0 && found.y == 0);
  }
  for (int number = 0; number < 8; ++number) {
    const Shift shift{number == 0 ? 2 : static_cast<float>(below(100) - 50) / 10,
                      static_cast<float>(below(100) - 50) / 10};
    EXPECT((steadier.update(draw(shift, number % 2 == 0 ? 1 : 0.7F), 0.03F) - shift).within(0.15F));
  }
}

// On a ramp, any interpolation that keeps a tap's mean position is exact.
void check_shifted_patch(float side) {
  Picture picture(120, 120);
  picture.paint(0, 0, 120, 120, [](int x, int y) { return x + y; });
  ImageView frame = picture.view();
  std::array<float, 256> steady{};
  std::array<float, 256> shifted{};
  cut_patch(frame, {10, 10, side, side}, 16, 16, steady.data());
  frame.shift_x = 2.3F;
  frame.shift_y = -0.9F;
  cut_patch(frame, {10, 10, side, side}, 16, 16, shifted.data());
  for (std::size_t i = 0; i < steady.size(); ++i) EXPECT(std::abs(shifted[i] - steady[i] - 1.4F) < 0.05F);
}

void check_silhouettes(int width, int height, const Layout& layout) {
  Picture mask(width, height, layout);
  for (int speck = 0; speck < 60; ++speck)
    mask.paint(below(width), below(height), 1 + below(9), 1, [](int, int) { return 1 + below(255); });
  const Grid grid = Grid::over(width, height);
  Silhouettes silhouettes;
  silhouettes.reset(grid);
  silhouettes.update(mask.view(), random_mask(grid, 100));
  expect_mask(grid, silhouettes.cells(), [&](int x, int y) {
    bool any = false;
    for_each_cell(grid.pixels_of({x, y, x + 1, y + 1}),
                  [&](int i, int j) { any = any || *mask.view().at(i, j) != 0; });
    return any;
  });
}

void check_morphology(const Grid& grid, int percent) {
  const Bytes mask = random_mask(grid, percent);
  const Bytes allowed = random_mask(grid, 90);
  const auto set = [&](const Bytes& plane, int x, int y) { return plane[grid.index(x, y)] != 0; };
  Bytes out = random_mask(grid, 50);
  Bytes scratch = random_mask(grid, 50);

  keep_crowded(grid, mask, 4, out);
  expect_mask(grid, out,
              [&](int x, int y) { return set(mask, x, y) && count_around(grid, mask, x, y) >= 4; });

  close_gaps(grid, mask, allowed, scratch, out);
  expect_mask(grid, out, [&](int x, int y) {
    bool covered = set(allowed, x, y);
    for_each_cell(around(x, y),
                  [&](int i, int j) { covered = covered && count_around(grid, mask, i, j) > 0; });
    return covered;
  });

  const Bytes bridge =
      plane_of(grid, [&](int x, int y) { return set(mask, x, y) || below(10) != 0 ? 255 : 0; });
  const auto reaches = [&](int x, int y, int dx, int dy) {
    for (; y >= 0 && y < grid.height; x += dx, y += dy) {
      if (set(mask, x, y) || !set(bridge, x, y)) return set(mask, x, y);
    }
    return true;
  };
  out = mask;
  fill_between(grid, bridge, out, scratch);
  expect_mask(grid, out, [&](int x, int y) {
    return reaches(x, y, -1, 0) && reaches(x, y, 1, 0) && reaches(x, y, 0, -1) && reaches(x, y, 0, 1);
  });
}

void check_blobs(const Grid& grid, int percent) {
  Bytes mask = random_mask(grid, percent);
  BlobFinder finder;
  finder.reset(grid);
  finder.find(mask);
  std::size_t count = 0;
  for_each_cell(grid.bounds(), [&](int first_x, int first_y) {
    Blob flooded;
    for (std::vector<std::pair<int, int>> open{{first_x, first_y}}; !open.empty();) {
      const auto [x, y] = open.back();
      open.pop_back();
      if (std::exchange(mask[grid.index(x, y)], 0) == 0) continue;
      flooded.add({{x, y, x + 1, y + 1}, 1, 0});
      for_each_cell(around(x, y), [&](int i, int j) { open.emplace_back(i, j); });
    }
    if (flooded.area == 0) return;
    const Blob& found = finder.blobs().at(count++);
    EXPECT(found.area == flooded.area && found.rect.area() == flooded.rect.area());
    EXPECT(found.rect.within(flooded.rect).area() == flooded.rect.area());
  });
  EXPECT(count == finder.blobs().size());
}

// A room is learnt, its light is halved, and something dark appears in it.
// Against every pairing there is.
void check_matching(int rows, int columns) {
  std::array<std::array<float, 6>, 6> gains{};
  for (auto& row : gains)
    std::generate(row.begin(), row.end(), [] { return static_cast<float>(below(12) - 4); });
  const Matching matching(rows, columns, [&](int row, int column) { return gains[row][column]; });
  float total = 0;
  unsigned taken = 0;
  for (int row = 0; row < rows; ++row) {
    const int column = matching.column_of(row);
    if (column == Matching::kNone) continue;
    EXPECT(column < columns && gains[row][column] > 0 && (taken >> column & 1) == 0);
    taken |= 1U << column;
    total += gains[row][column];
  }
  std::array order = {0, 1, 2, 3, 4, 5};
  float best = 0;
  do {
    float sum = 0;
    for (int row = 0; row < rows; ++row)
      sum += order[row] < columns ? std::max(gains[row][order[row]], 0.0F) : 0;
    best = std::max(best, sum);
  } while (std::next_permutation(order.begin(), order.end()));
  EXPECT(total == best);
}

void check_detection(const Grid& grid) {
  const Bytes none = random_mask(grid, 0);
  const Bytes allowed = random_mask(grid, 98);
  const Rect thing = Rect{0, 0, 7, 9}.joined({0, 0, grid.width / 2, grid.height / 2});
  const auto inside = [&](int x, int y) { return x < thing.right && y < thing.bottom; };
  const Bytes room = plane_of(grid, [](int x, int y) { return 120 + 2 * texture(x, y, 3); });
  const Bytes seen =
      plane_of(grid, [&](int x, int y) { return inside(x, y) ? below(30) : room[grid.index(x, y)] / 2; });
  Background background;
  background.reset(grid, room);
  background.relight(seen, none);
  const Bytes expected = background.expected();
  for_each_cell(grid.bounds(), [&](int x, int y) {
    EXPECT(std::abs(expected[grid.index(x, y)] - room[grid.index(x, y)] / 2) <= 1);
  });

  Foreground foreground;
  foreground.reset(grid);
  foreground.update(seen, background, allowed, 0.1F);
  const auto differs = [&](int x, int y) {
    const int cell = grid.index(x, y);
    return allowed[cell] != 0 && std::abs(seen[cell] - expected[cell]) > background.tolerance()[cell];
  };
  expect_mask(grid, foreground.changed(), differs);

  BlobFinder finder;
  finder.reset(grid);
  finder.find(foreground.mask());
  Parts parts;
  parts.reset(grid, finder);
  parts.collect({grid, seen, background, foreground, finder});
  EXPECT(parts.begin() != parts.end() && 10 * parts.begin()->area > 7 * thing.area());
  for (const Part& part : parts) {
    int moving = 0;
    for (const Run& run : finder.runs()) {
      if (run.blob == part.blob)
        for_each_cell(run.rect(),
                      [&](int x, int y) { moving += foreground.stillness()[grid.index(x, y)] == 0 ? 1 : 0; });
    }
    EXPECT(moving > 0 && part.moving == moving && part.recent == moving);
  }

  // Unchanged cells are learnt with a lag of 4 s, and held ones not at all.
  const Bytes held = random_mask(grid, 50);
  background.reset(grid, room);
  background.learn(seen, none, none, held, 1);
  background.relight(room, random_mask(grid, 100));
  for_each_cell(grid.bounds(), [&](int x, int y) {
    const int cell = grid.index(x, y);
    const int wanted = held[cell] != 0 ? room[cell] : room[cell] + (seen[cell] - room[cell]) / 5;
    EXPECT(std::abs(background.expected()[cell] - wanted) <= 1);
  });
}

}  // namespace

int main() {
  for (int number = 0; number < Layout::kCount; ++number) {
    check_shrinking(16 + below(70), 16 + below(9), Layout::numbered(number));
    check_shrinking(200 + below(600), 150 + below(400), Layout::numbered(number));
    check_shifted_shrinking(16 + below(400), 16 + below(300), Layout::numbered(number));
    if (number % 7 == 0) check_steadying(Layout::numbered(number));
    if (number < 32) check_silhouettes(16 + below(400), 16 + below(300), Layout::numbered(number));
  }
  for (const auto& [width, height] :
       {std::pair{320, 240}, {640, 480}, {1280, 720}, {1920, 1080}, {8192, 16}, {16, 8192}}) {
    for (const int channels : {1, 3, 4}) check_shrinking(width, height, {channels});
    check_shifted_shrinking(width, height, {width == 640 ? 4 : 3});
  }
  for (int trial = 0; trial < 490; ++trial) check_matching(trial % 7, trial / 7 % 7);
  for (const float side : {10.0F, 24.0F, 32.0F, 64.0F}) check_shifted_patch(side);
  for (const int width : {16, 17, 29, 30, 31, 33, 63, 64, 65, 161}) {
    const Grid grid = Grid::over(width, 19 + below(20));
    for (const int percent : {0, 2, 20, 50, 90, 100}) {
      check_morphology(grid, percent);
      check_blobs(grid, percent);
    }
    check_detection(grid);
  }
}
