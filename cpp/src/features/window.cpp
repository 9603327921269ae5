#include "features/window.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "imaging/simd.hpp"

namespace harec {
namespace {

HAREC_KERNEL void add_share(const float* __restrict values, float share, int count, float* __restrict sums) {
  for (int i = 0; i < count; ++i) sums[i] += share * values[i];
}

HAREC_KERNEL void add_squared_share(const float* __restrict values, const float* __restrict means,
                                    float share, int count, float* __restrict sums) {
  for (int i = 0; i < count; ++i) sums[i] += share * (values[i] - means[i]) * (values[i] - means[i]);
}

HAREC_KERNEL void take_roots(float* values, int count, float scale) {
  for (int i = 0; i < count; ++i)
    values[i] = std::copysign(std::sqrt(std::abs(values[i]) * scale), values[i]);
}

// Eight running sums, because the compiler may not reorder one.
HAREC_KERNEL float sum_of_magnitudes(const float* values, int count) {
  std::array<float, 8> lanes{};
  int i = 0;
  for (; i + 8 <= count; i += 8) {
    for (int lane = 0; lane < 8; ++lane) lanes[lane] += std::abs(values[i + lane]);
  }
  for (; i < count; ++i) lanes[0] += std::abs(values[i]);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0F);
}

}  // namespace

Window::Window(int width, int capacity)
    : width_(width),
      capacity_(capacity),
      looks_(static_cast<std::size_t>(width) * capacity),
      durations_(capacity) {}

void Window::clear() {
  held_ = 0;
  age_ = 0;
}

float* Window::add(double elapsed) {
  newest_ = (newest_ + 1) % capacity_;
  held_ = std::min(held_ + 1, capacity_);
  age_ += elapsed;
  durations_[newest_] = elapsed;
  return &looks_[newest_ * width_];
}

template <typename Visit>
void Window::for_each_look(const Summary& summary, Visit visit) const {
  const double length = std::min(summary.seconds, age_) / summary.parts;
  // In seconds before the last look.
  const double nearest = length * (summary.parts - 1 - summary.part);
  const double farthest = nearest + length;
  double ago = 0;
  for (int back = 0; back < held_ && ago < farthest; ++back) {
    const int slot = (newest_ + capacity_ - back) % capacity_;
    const double overlap = std::min(ago + durations_[slot], farthest) - std::max(ago, nearest);
    if (overlap > 0) visit(&looks_[slot * width_], static_cast<float>(overlap / length));
    ago += durations_[slot];
  }
}

void Window::summarise(const Summary& summary, int offset, int count, float* scratch, float* out) const {
  float* means = summary.statistic == Statistic::deviation ? scratch : out;
  if (summary.statistic == Statistic::latest) {
    std::copy_n(&looks_[newest_ * width_ + offset], count, out);
  } else {
    std::fill_n(means, count, 0.0F);
    for_each_look(summary,
                  [&](const float* look, float share) { add_share(look + offset, share, count, means); });
  }
  if (summary.statistic == Statistic::deviation) {
    std::fill_n(out, count, 0.0F);
    for_each_look(summary, [&](const float* look, float share) {
      add_squared_share(look + offset, means, share, count, out);
    });
    take_roots(out, count, 1);
  }
  if (summary.normalise) take_roots(out, count, 1 / (1 + sum_of_magnitudes(out, count)));
  for (int i = 0; i < count; ++i) out[i] *= summary.weight;
}

}  // namespace harec
