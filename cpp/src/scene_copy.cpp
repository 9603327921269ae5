#include "scene_copy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "imaging/blobs.hpp"
#include "imaging/working_image.hpp"

namespace harec {
namespace {

// The upright box round a moved one.
Box around(const Affine& map, const Box& box) {
  const auto span = [&](float across, float down, float offset) {
    const float wide = across * box.width;
    const float tall = down * box.height;
    return std::pair(across * box.x + down * box.y + offset + std::min(wide, 0.0F) + std::min(tall, 0.0F),
                     std::abs(wide) + std::abs(tall));
  };
  const auto [left, width] = span(map.xx, map.xy, map.x);
  const auto [top, height] = span(map.yx, map.yy, map.y);
  return {left, top, width, height};
}

Affine inverse_of(const Affine& map) {
  const float by = 1 / map.determinant();
  return {map.yy * by,  -map.xy * by, (map.xy * map.y - map.yy * map.x) * by,
          -map.yx * by, map.xx * by,  (map.yx * map.x - map.xx * map.y) * by};
}

Rect bounds_of(const ImageView& foreground) {
  Rect bounds;
  for (int y = 0; y < foreground.height; ++y) {
    for_each_run(foreground.at(0, y), foreground.width,
                 [&](int left, int right) { bounds = bounds.joined({left, y, right, y + 1}); });
  }
  return bounds;
}

}  // namespace

void SceneCopy::update(const Scene& original, const ImageView& frame, const Affine& map, bool cropped) {
  if (!grid_.same_frame(frame.width, frame.height)) {
    grid_ = Grid::over(frame.width, frame.height);
    luma_.reset(grid_);
  }
  original_ = &original;
  map_ = map;
  luma_drawn_ = foreground_drawn_ = false;
  status_ = original.status();
  const ImageView shaken = original.seen_frame();
  seen_ = frame;
  seen_.shift_x = map.xx * shaken.shift_x + map.xy * shaken.shift_y;
  seen_.shift_y = map.yx * shaken.shift_x + map.yy * shaken.shift_y;

  const Box whole{0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
  tracks_.clear();
  targets_.clear();
  for (Target target : original.targets()) {
    for (Box* box : {&target.box, &target.extent, &target.aim}) {
      const bool fills =
          box->width == static_cast<float>(shaken.width) && box->height == static_cast<float>(shaken.height);
      *box = cropped && fills ? whole : placed(*box);
    }
    if (shared_area(target.box, whole) <= 0) continue;
    if (target.box.x < 0 || target.box.y < 0 || target.box.right() > whole.width ||
        target.box.bottom() > whole.height) {
      const Rect inside = Rect::nearest(target.box).within(Rect::nearest(whole));
      if (inside.empty()) continue;
      target.box = inside.box();
    }
    targets_.push_back(target);
    if (target.reported) tracks_.push_back(target);
  }
}

// A person does not fill the corners of their box, so tilting them widens it as it would an ellipse's.
Box SceneCopy::placed(const Box& box) const {
  const Box outer = around(map_, box);
  const float width = std::hypot(map_.xx * box.width, map_.xy * box.height);
  const float height = std::hypot(map_.yx * box.width, map_.yy * box.height);
  return {outer.x + (outer.width - width) / 2, outer.y + (outer.height - height) / 2, width, height};
}

ImageView SceneCopy::working_luma() {
  if (!std::exchange(luma_drawn_, true)) shrink_frame(seen_, grid_, grid_.bounds(), luma_);
  return view_of(luma_, grid_);
}

ImageView SceneCopy::working_foreground() {
  if (std::exchange(foreground_drawn_, true)) return view_of(foreground_, grid_);
  foreground_.reset(grid_);
  const ImageView source = original_->working_foreground();
  const ImageView frame = original_->seen_frame();
  const auto step = static_cast<float>(grid_.step);
  const float gain = static_cast<float>(Grid::over(frame.width, frame.height).step) / step;
  const Affine in_cells{map_.xx * gain, map_.xy * gain, map_.x / step,
                        map_.yx * gain, map_.yy * gain, map_.y / step};
  const Affine back = inverse_of(in_cells);
  const Rect cells = Rect::nearest(around(in_cells, bounds_of(source).box())).within(grid_.bounds());
  for (int y = cells.top; y < cells.bottom; ++y) {
    for (int x = cells.left; x < cells.right; ++x) {
      const float across = static_cast<float>(x) + 0.5F;
      const float down = static_cast<float>(y) + 0.5F;
      const auto column = static_cast<int>(back.xx * across + back.xy * down + back.x);
      const auto row = static_cast<int>(back.yx * across + back.yy * down + back.y);
      foreground_[grid_.index(x, y)] =
          *source.at(std::clamp(column, 0, source.width - 1), std::clamp(row, 0, source.height - 1));
    }
  }
  return view_of(foreground_, grid_);
}

}  // namespace harec
