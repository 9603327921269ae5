#include "tracking/silhouettes.hpp"

#include "imaging/bytes.hpp"
#include "imaging/simd.hpp"
#include "tracking/body_shape.hpp"

namespace harec {
namespace {

constexpr std::size_t kMaxPieces = 64;

HAREC_KERNEL void merge_row(const Byte* __restrict pixels, std::ptrdiff_t stride, int count,
                            Byte* __restrict row) {
  if (stride == 1) {
    for (int x = 0; x < count; ++x) row[x] |= flag(pixels[x] != 0);
  } else {
    for (int x = 0; x < count; ++x) row[x] |= flag(pixels[x * stride] != 0);
  }
}

bool any_set(const ImageView& mask, const Rect& rect) {
  for (int y = rect.top; y < rect.bottom; ++y) {
    for (int x = rect.left; x < rect.right; ++x) {
      if (*mask.at(x, y) != 0) return true;
    }
  }
  return false;
}

// `rect` holds at least one set pixel.
Box tighten(const ImageView& mask, Rect rect) {
  while (!any_set(mask, {rect.left, rect.top, rect.right, rect.top + 1})) ++rect.top;
  while (!any_set(mask, {rect.left, rect.bottom - 1, rect.right, rect.bottom})) --rect.bottom;
  while (!any_set(mask, {rect.left, rect.top, rect.left + 1, rect.bottom})) ++rect.left;
  while (!any_set(mask, {rect.right - 1, rect.top, rect.right, rect.bottom})) --rect.right;
  return rect.box();
}

}  // namespace

void Silhouettes::reset(const Grid& grid) {
  grid_ = grid;
  cells_.reset(grid);
  finder_.reset(grid);
  row_.resize(grid.frame_width + sizeof(std::uint64_t));  // for_each_run reads ahead
  bodies_.reserve(kMaxPieces + 1);
  boxes_.reserve(kMaxPieces);
}

void Silhouettes::group_blobs() {
  bodies_.clear();
  for (const Blob& blob : finder_.blobs()) insert_by_area(bodies_, blob, kMaxPieces);
  for (std::size_t body = 0; body < bodies_.size(); ++body) {
    for (std::size_t piece = body + 1; piece < bodies_.size(); ++piece) {
      if (!one_body(bodies_[body], bodies_[piece])) continue;
      bodies_[body].add(bodies_[piece]);
      bodies_.erase(bodies_.begin() + static_cast<std::ptrdiff_t>(piece));
      piece = body;  // the larger body may now reach pieces that were passed over
    }
  }
}

void Silhouettes::update(const ImageView& mask, const Bytes& allowed) {
  cells_.reset(grid_);
  for (int y = 0; y < grid_.height; ++y) {
    const Rect band = grid_.pixels_of({0, y, grid_.width, y + 1});
    std::fill(row_.begin(), row_.end(), 0);
    for (int line = band.top; line < band.bottom; ++line) {
      merge_row(mask.at(0, line), mask.pixel_stride, mask.width, row_.data());
    }
    for_each_run(row_.data(), mask.width, [&](int left, int right) {
      const int last = std::min((right - 1) / grid_.step, grid_.width - 1);
      for (int x = std::min(left / grid_.step, last); x <= last; ++x)
        cells_[grid_.index(x, y)] = allowed[grid_.index(x, y)];
    });
  }
  finder_.find(cells_);
  group_blobs();
  boxes_.clear();
  for (const Blob& body : bodies_) {
    const bool speck =
        body.area < 4 || (body.area < smallest_person(grid_) && 10 * body.area < bodies_.front().area);
    if (!speck) boxes_.push_back(tighten(mask, grid_.pixels_of(body.rect)));
  }
}

}  // namespace harec
