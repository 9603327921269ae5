// The background model of the hybrid-mil method: one Gaussian a pixel, started from the first frames.
// A pixel is foreground when it lies too many deviations from its mean.
#pragma once

#include <cstdint>
#include <vector>

#include "harec/image.hpp"

namespace harec {

class GaussianBackground {
 public:
  void reset();
  // `luma` has one channel and a pixel stride of 1. `elapsed` is the seconds since the last frame. A new size
  // starts afresh.
  void update(const ImageView& luma, double elapsed);
  // 0 or 255 at the last frame's size; all 0 while the model is being started.
  ImageView foreground() const { return ImageView::packed(foreground_.data(), width_, height_); }

 private:
  int width_ = 0;
  int height_ = 0;
  int starting_frames_ = 0;
  double age_ = 0;
  std::vector<float> mean_;
  std::vector<float> variance_;
  std::vector<std::uint8_t> foreground_;
};

}  // namespace harec
