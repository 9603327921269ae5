#include "features/trajectory.hpp"

#include <algorithm>
#include <cmath>

namespace harec {
namespace {

constexpr float kMemorySeconds = 4;  // for which someone's full length is remembered when they crouch
constexpr float kFastest = 4;        // beyond this the tracker has jumped; nobody has moved
constexpr float kMostElongated = 2;  // the logarithm of width over height

class Trajectory final : public Descriptor {
 public:
  int size() const override { return 7; }

  void describe(const Look& look, float* out) override {
    const Box& box = look.box;
    const float longer = std::max({box.width, box.height, 1.0F});
    if (look.elapsed <= 0) {
      previous_ = box;
      length_ = longer;
    }
    length_ = std::max(longer, longer + (length_ - longer) * std::exp(-look.elapsed / kMemorySeconds));
    const float scale = look.elapsed > 0 ? 1 / (length_ * look.elapsed) : 0;
    const auto speed = [scale](float pixels) { return std::clamp(pixels * scale, -kFastest, kFastest); };
    out[0] = speed(box.centre_x() - previous_.centre_x());
    out[1] = std::abs(out[0]);
    out[2] = speed(box.y - previous_.y);
    out[3] = speed(box.y + box.height - previous_.y - previous_.height);
    out[4] = speed(box.width - previous_.width);
    out[5] = std::clamp(std::log(box.width / box.height), -kMostElongated, kMostElongated);
    out[6] = box.height / length_;
    previous_ = box;
  }

 private:
  Box previous_;
  float length_ = 1;
};

}  // namespace

std::unique_ptr<Descriptor> make_trajectory() { return std::make_unique<Trajectory>(); }

}  // namespace harec
