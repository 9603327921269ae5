#include "tracking/body_box.hpp"

namespace harec {
namespace {

constexpr float kLeastOverlap = 0.2F;  // of the smaller of a body and its foreground's box
constexpr float kExtentShare = 0.1F;   // of each edge of the aim, so that glimpses cannot settle on a mistake
// In body sizes: how far outside and inside the body an edge of the outline may lie, and the change of an
// edge that is taken in full.
constexpr float kOutside = 0.08F;
constexpr float kInside = 0.02F;
constexpr float kRealChange = 0.06F;
constexpr float kLeastEasing = 0.3F;

// Makes each edge from the same edge of two boxes. `outwards` is -1 for the left and top, and 1 otherwise.
template <typename Edge>
Box edge_by_edge(const Box& a, const Box& b, Edge edge) {
  const float left = edge(a.x, b.x, -1.0F);
  const float top = edge(a.y, b.y, -1.0F);
  return {left, top, std::max(edge(a.right(), b.right(), 1.0F) - left, 1.0F),
          std::max(edge(a.bottom(), b.bottom(), 1.0F) - top, 1.0F)};
}

}  // namespace

void BodyBox::set(const Box& body, const Box& extent) {
  body_ = body;
  extent_ = extent;
}

void BodyBox::see(const Box& body, const Box& extent) {
  const Box expected = at(extent);
  const auto ease = [&](float old, float seen, float /*outwards*/) {
    const float share = std::abs(seen - old) / (kRealChange * body.size());
    return old + (seen - old) * std::clamp(share, kLeastEasing, 1.0F);
  };
  set(expected.empty() ? body : edge_by_edge(expected, body, ease), extent);
}

Box BodyBox::at(const Box& extent) const {
  Box body = body_;
  body.x += common_shift(extent.x - extent_.x, extent.right() - extent_.right());
  body.y += common_shift(extent.y - extent_.y, extent.bottom() - extent_.bottom());
  return shared_area(body, extent) > kLeastOverlap * std::min(body.area(), extent.area()) ? body : Box{};
}

Box BodyBox::outline(const Box& extent) const {
  const Box body = at(extent);
  if (body.empty()) return extent;
  return edge_by_edge(body, extent, [&](float own, float other, float outwards) {
    return own +
           outwards * std::clamp(outwards * (other - own), -kInside * body.size(), kOutside * body.size());
  });
}

Box BodyBox::aim(const Box& extent) const {
  const Box body = at(extent);
  if (body.empty()) return extent;
  return edge_by_edge(body, extent, [](float own, float other, float /*outwards*/) {
    return own + kExtentShare * (other - own);
  });
}

}  // namespace harec
