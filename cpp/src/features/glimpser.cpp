#include "features/glimpser.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "imaging/bytes.hpp"
#include "imaging/patch.hpp"
#include "imaging/plane.hpp"
#include "imaging/simd.hpp"

namespace harec {
namespace {

constexpr int kPixels = kGlimpseSide * kGlimpseSide;
constexpr float kMargin = 1.25F;
constexpr float kShrinkLagS = 0.6F;  // someone who crouches may be about to sprawl
constexpr float kLeastSide = 0.15F;  // of a body, in sides of the square that showed it
// Steering comes in steps, so that rounding in a network's arithmetic is not fed back.
constexpr float kSteeringSteps = 2 * kGlimpseSide;
constexpr std::array<float, 2> kChangeSpansS = {0.09F, 0.4F};
constexpr float kNoiseFloor = 2;  // grey levels added to the deviation, so that a blank wall stays blank
constexpr float kNothing = 128.5F;

using Levels = std::array<float, kPixels>;

struct Spread {
  float mean;
  float deviation;
};

HAREC_KERNEL Spread spread_of(const float* __restrict levels) {
  int sum = 0;
  int squares = 0;
  for (int i = 0; i < kPixels; ++i) {
    const auto level = static_cast<int>(levels[i]);
    sum += level;
    squares += level * level;
  }
  const float mean = ratio(sum, kPixels);
  return {mean, std::sqrt(larger(ratio(squares, kPixels) - mean * mean, 0)) + kNoiseFloor};
}

HAREC_KERNEL void write_scaled(const float* __restrict levels, float middle, float gain,
                               Byte* __restrict out) {
  for (int i = 0; i < kPixels; ++i) {
    out[i] =
        static_cast<Byte>(static_cast<int>(smaller(larger(kNothing + (levels[i] - middle) * gain, 0), 255)));
  }
}

HAREC_KERNEL void write_change(const float* __restrict now, const float* __restrict before, float knee,
                               Byte* __restrict out) {
  for (int i = 0; i < kPixels; ++i) {
    const float change = now[i] - before[i];
    out[i] = static_cast<Byte>(static_cast<int>(kNothing + 127 * change / (std::abs(change) + knee)));
  }
}

// cut_patch repeats the frame's edge, which would look like part of the room.
void blank_outside(const Box& square, const ImageView& frame, Byte* patch) {
  const float scale = kGlimpseSide / square.width;
  const Rect inside =
      Rect::nearest({-square.x * scale, -square.y * scale, static_cast<float>(frame.width) * scale,
                     static_cast<float>(frame.height) * scale})
          .within({0, 0, kGlimpseSide, kGlimpseSide});
  if (inside.area() == kPixels) return;
  for (int line = 0; line < kGlimpseChannels * kGlimpseSide; ++line) {
    Byte* row = patch + line * kGlimpseSide;
    const int y = line % kGlimpseSide;
    const bool crossed = !inside.empty() && y >= inside.top && y < inside.bottom;
    std::fill(row, row + (crossed ? inside.left : kGlimpseSide), 128);
    if (crossed) std::fill(row + inside.right, row + kGlimpseSide, 128);
  }
}

}  // namespace

Judgement Glimpser::place(const Steering& steering) const {
  const auto& [person, standing, left, top, right, bottom] = steering;
  if (!std::isfinite(person + standing + left + top + right + bottom)) return {};
  const auto pixels = [&](float sides) {
    return std::round(std::clamp(sides, -1.0F, 1.0F) * kSteeringSteps) / kSteeringSteps * square_.width;
  };
  const float least = kLeastSide * square_.width;
  return {person,
          standing,
          {square_.centre_x() + pixels(left), square_.centre_y() + pixels(top),
           larger(pixels(right) - pixels(left), least), larger(pixels(bottom) - pixels(top), least)}};
}

void Glimpser::cut(const Pictures& pictures, const Target& target, float elapsed, Glimpses& out) {
  const Box& box = target.aim;
  const Box& extent = target.extent;
  const auto widest = static_cast<float>(std::max(pictures.frame.width, pictures.frame.height));
  const float wanted = kMargin * std::clamp(std::max(box.width, box.height), 1.0F, widest);
  const float remembered = square_.width + (wanted - square_.width) * approach(elapsed, kShrinkLagS);
  const float side = elapsed > 0 ? std::max(wanted, remembered) : wanted;
  const Box square{box.centre_x() - side / 2, box.centre_y() - side / 2, side, side};
  const Box last = elapsed > 0 ? square_ : square;
  square_ = square;
  const auto cell = static_cast<float>(Grid::over(pictures.frame.width, pictures.frame.height).step);
  const Box in_cells{square.x / cell, square.y / cell, side / cell, side / cell};

  out.patches.resize(out.patches.size() + kGlimpseChannels * kPixels);
  Byte* patch = &out.patches[out.patches.size() - kGlimpseChannels * kPixels];
  alignas(32) Levels now;
  alignas(32) Levels other;
  cut_patch(pictures.frame, square, kGlimpseSide, kGlimpseSide, now.data());
  const Spread spread = spread_of(now.data());
  write_scaled(now.data(), spread.mean, 40 / spread.deviation, patch);
  cut_patch(pictures.luma, in_cells, kGlimpseSide, kGlimpseSide, now.data());
  std::array<float, 2> spans_s{};
  for (int index = 0; index < 2; ++index) {
    const History::Moment earlier = pictures.history.about(kChangeSpansS[index]);
    cut_patch(earlier.luma, in_cells, kGlimpseSide, kGlimpseSide, other.data());
    write_change(now.data(), other.data(), spread.deviation / 2, patch + (1 + index) * kPixels);
    spans_s[index] = earlier.age_s;
  }
  cut_patch(pictures.foreground, in_cells, kGlimpseSide, kGlimpseSide, other.data());
  write_scaled(other.data(), 127.5F, 0.5F, patch + 3 * kPixels);
  blank_outside(square, pictures.frame, patch);

  const auto bounded = [](float value) { return std::clamp(value, -1.0F, 1.0F); };
  const auto edge = [&](float at, float middle) { return bounded((at - middle) / side); };
  out.ids.push_back(target.id);
  out.squares.insert(out.squares.end(), {square.x, square.y, side});
  out.geometry.insert(
      out.geometry.end(),
      {elapsed, spans_s[0], spans_s[1], bounded((square.centre_x() - last.centre_x()) / side),
       bounded((square.centre_y() - last.centre_y()) / side), bounded(std::log(side / last.width)),
       edge(extent.x, square.centre_x()), edge(extent.y, square.centre_y()),
       edge(extent.right(), square.centre_x()), edge(extent.bottom(), square.centre_y()),
       std::log(in_cells.width / kGlimpseSide), std::log(spread.deviation / 32)});
}

}  // namespace harec
