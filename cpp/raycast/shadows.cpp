#include "shadows.hpp"

#include <vector>

#include "imaging/simd.hpp"

namespace raycast {
namespace {

using harec::larger;
using harec::smaller;

constexpr float kThinnest = 0.035F;  // anything thinner throws no shadow worth its cost
constexpr float kDeepestContact = 0.5F;

inline float within_unit(float value) { return smaller(larger(value, 0), 1); }

inline Vector nth(const float* planes, int count, int i) {
  return {planes[i], planes[count + i], planes[2 * count + i]};
}

// `rays` is laid out like `points`.
HAREC_KERNEL void aim_at(const Vector lamp, const float* __restrict points, int count,
                         float* __restrict rays) {
  for (int i = 0; i < count; ++i) {
    const Vector ray = (lamp - nth(points, count, i)).unit();
    rays[i] = ray.x;
    rays[count + i] = ray.y;
    rays[2 * count + i] = ray.z;
  }
}

HAREC_KERNEL void shade_by_limb(const Vector start, const Vector span, float radius, float softness,
                                const float* __restrict points, const float* __restrict rays, int count,
                                float* __restrict shadow, float* __restrict contact) {
  const float squared_length = span.dot(span) + 1e-6F;
  for (int i = 0; i < count; ++i) {
    const Vector ray = nth(rays, count, i);
    const Vector offset = nth(points, count, i) - start;
    const float slant = ray.dot(span);
    const float along =
        within_unit((offset.dot(span) - offset.dot(ray) * slant) / (squared_length - slant * slant + 1e-6F));
    const Vector nearest = span * along - offset;
    const float reach = larger(nearest.dot(ray), 0);
    const float distance = nearest.dot(nearest);  // squared, like the next
    const float miss = larger(distance - reach * reach, 0);
    const float cover = 0.5F + (radius - std::sqrt(miss)) / (0.04F + 2 * softness * reach);
    shadow[i] = larger(shadow[i], smaller(cover, 1));
    contact[i] += radius * radius / (distance + radius * radius);
  }
}

}  // namespace

void shade(const Solid* solids, int count, const Lamp& lamp, const float* points, int point_count,
           float* light) {
  std::vector<float> rays(3 * static_cast<std::size_t>(point_count));
  std::vector<float> shadow(point_count);
  std::vector<float> contact(point_count);
  aim_at(lamp.position, points, point_count, rays.data());
  for (const Solid* solid = solids; solid != solids + count; ++solid) {
    const float radius = (solid->size.y + solid->size.z) * (1 + solid->flatten) / 4;
    if (solid->is_box != 0 || radius < kThinnest) continue;
    shade_by_limb(solid->placement.origin, solid->placement.y * solid->size.x, radius, lamp.softness, points,
                  rays.data(), point_count, shadow.data(), contact.data());
  }
  for (int i = 0; i < point_count; ++i) {
    light[i] = (1 - lamp.shadow * shadow[i]) * (1 - smaller(0.3F * contact[i], kDeepestContact));
  }
}

}  // namespace raycast
