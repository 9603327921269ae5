#include "features/patch_pair.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/patch.hpp"

namespace harec {
namespace {

constexpr float kMargin = 1.12F;  // of the box, which can lag a swinging limb
// The region is stretched only so far, so that posture stays visible in the patch.
constexpr float kLeastWidthByHeight = 0.7F;
constexpr float kLeastHeightByWidth = 0.7F;
constexpr float kScaleSlack =
    0.06F;  // the share by which the box may grow or shrink before the scale follows

Box region_around(const Box& box, const ImageView& frame) {
  const float width = std::min(kMargin * std::max(box.width, kLeastWidthByHeight * box.height),
                               static_cast<float>(frame.width));
  const float height = std::min(kMargin * std::max(box.height, kLeastHeightByWidth * box.width),
                                static_cast<float>(frame.height));
  return {box.centre_x() - width / 2, box.centre_y() - height / 2, width, height};
}

}  // namespace

void PatchPair::cut_before(const ImageView& frame, int left, int top, int columns, int rows) {
  if (columns == 0 || rows == 0) return;
  const float across = region_.width / kPatchWidth;
  const float down = region_.height / kPatchHeight;
  const Box part = {region_.x + across * left, region_.y + down * top, across * columns, down * rows};
  cut_patch(frame, part, columns, rows, &before_[top * kPatchWidth + left], kPatchWidth);
}

void PatchPair::start(const ImageView& frame, const Box& box) {
  region_ = region_around(box, frame);
  cut_before(frame, 0, 0, kPatchWidth, kPatchHeight);
}

void PatchPair::cut_after(const ImageView& frame) {
  cut_patch(frame, region_, kPatchWidth, kPatchHeight, after_.data(), kPatchWidth);
}

void PatchPair::move_to(const ImageView& frame, const Box& box) {
  const Box wanted = region_around(box, frame);
  const float across = region_.width / kPatchWidth;
  const float down = region_.height / kPatchHeight;
  const float rightward = std::trunc((box.centre_x() - region_.centre_x()) / across);
  const float downward = std::trunc((box.centre_y() - region_.centre_y()) / down);
  if (std::abs(wanted.width / region_.width - 1) > kScaleSlack ||
      std::abs(wanted.height / region_.height - 1) > kScaleSlack || std::abs(rightward) >= kPatchWidth ||
      std::abs(downward) >= kPatchHeight) {
    start(frame, box);
    return;
  }
  region_.x += rightward * across;
  region_.y += downward * down;

  const int dx = static_cast<int>(rightward);
  const int dy = static_cast<int>(downward);
  const int left = std::max(-dx, 0);
  const int top = std::max(-dy, 0);
  const int columns = kPatchWidth - std::abs(dx);
  const int rows = kPatchHeight - std::abs(dy);
  for (int y = top; y < top + rows; ++y) {
    std::copy_n(&after_[(y + dy) * kPatchWidth + left + dx], columns, &before_[y * kPatchWidth + left]);
  }
  cut_before(frame, 0, dy > 0 ? rows : 0, kPatchWidth, std::abs(dy));
  cut_before(frame, dx > 0 ? columns : 0, top, std::abs(dx), rows);
}

}  // namespace harec
