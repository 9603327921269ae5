// The last half second of the working image, so that any place can be compared with how it was.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harec/image.hpp"

namespace harec {

class History {
 public:
  struct Moment {
    ImageView luma;
    float age_s;
  };

  void clear() { held_ = 0; }
  void wait(double elapsed);
  // Whether add() would keep a picture of the same size.
  bool due() const;
  // `luma` has a pixel stride of 1. A new size starts afresh.
  void add(const ImageView& luma);
  // The earlier picture whose age is nearest, or the latest if there is no other. Needs add() first.
  Moment about(float age_s) const;

 private:
  static constexpr int kCapacity = 11;

  std::vector<std::uint8_t> pictures_;
  std::array<float, kCapacity> ages_s_{};
  int width_ = 0;
  int height_ = 0;
  int newest_ = 0;
  int held_ = 0;
};

}  // namespace harec
