#include "surfaces.hpp"

#include <algorithm>
#include <array>

#include "imaging/simd.hpp"

namespace raycast {
namespace {

using harec::larger;
using harec::smaller;

constexpr float kNearest = 0.1F;
constexpr float kMiss = 1e9F;

// The camera's rays in one solid's own space, where a flattened limb is round.
struct Rays {
  Vector eye, corner, across, down;

  Rays(const Solid& solid, const Camera& camera, const Canvas& canvas) {
    const auto local = [&](const Vector& direction) {
      Vector own = solid.placement.inward(direction);
      own.z /= solid.flatten;
      return own;
    };
    const Placement& view = camera.placement;
    eye = local(view.origin - solid.placement.origin);
    across = local(view.x * (-1 / camera.focal_x));
    down = local(view.y * (-1 / camera.focal_y));
    corner = local(view.z) - across * (0.5F * static_cast<float>(canvas.width - 1)) -
             down * (0.5F * static_cast<float>(canvas.height - 1));
  }
  Vector through(int x, int y) const {
    return corner + across * static_cast<float>(x) + down * static_cast<float>(y);
  }
};

Coverage bounds_of(const Solid& solid, const Camera& camera, const Canvas& canvas) {
  const Vector& size = solid.size;
  const float radius = std::max(size.y, size.z);
  const bool box = solid.is_box != 0;
  const Vector low = box ? size * -1 : Vector{-radius, -radius, -radius * solid.flatten};
  const Vector high = box ? size : Vector{radius, size.x + radius, radius * solid.flatten};
  const auto width = static_cast<float>(canvas.width);
  const auto height = static_cast<float>(canvas.height);
  float left = kMiss, top = kMiss, right = -kMiss, bottom = -kMiss;
  int behind = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Vector own{corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z};
    const Vector seen = camera.placement.inward(solid.placement.outward(own) + solid.placement.origin -
                                                camera.placement.origin);
    behind += seen.z < kNearest ? 1 : 0;
    const float x = width / 2 - camera.focal_x * seen.x / larger(seen.z, kNearest);
    const float y = height / 2 - camera.focal_y * seen.y / larger(seen.z, kNearest);
    left = smaller(left, x), right = larger(right, x), top = smaller(top, y), bottom = larger(bottom, y);
  }
  if (behind == 8) return {};
  if (behind > 0) return {0, 0, 0, canvas.width, canvas.height};
  const auto pixel = [](float at, float end) { return static_cast<int>(smaller(larger(at, 0), end)); };
  return {0, pixel(left, width), pixel(top, height), pixel(right + 1, width), pixel(bottom + 1, height)};
}

// The nearer root of a t² + 2 b t + c.
inline float entry(float a, float b, float c) {
  const float spread = b * b - a * c;
  const float root = (-b - std::sqrt(larger(spread, 0))) / a;
  return spread > 0 ? root : kMiss;
}

inline void keep_nearer(float distance, int index, float& depth, int& owner) {
  const float ahead = distance > kNearest ? distance : kMiss;
  owner += (index - owner) * static_cast<int>(ahead < depth);
  depth = smaller(ahead, depth);
}

HAREC_KERNEL void hit_limb(const Rays rays, const Vector size, int index, int y, int left, int right,
                           float* __restrict depth, int* __restrict owners) {
  const Vector eye = rays.eye;
  const Vector from_end = eye - Vector{0, size.x, 0};
  const float taper = (size.z - size.y) / size.x;
  const float radius_at_eye = size.y + taper * eye.y;
  for (int x = left; x < right; ++x) {
    const Vector ray = rays.through(x, y);
    const float widening = taper * ray.y;
    const float side = entry(ray.x * ray.x + ray.z * ray.z - widening * widening,
                             ray.x * eye.x + ray.z * eye.z - widening * radius_at_eye,
                             eye.x * eye.x + eye.z * eye.z - radius_at_eye * radius_at_eye);
    const float along = eye.y + side * ray.y;
    const float ends =
        smaller(entry(ray.dot(ray), ray.dot(eye), eye.dot(eye) - size.y * size.y),
                entry(ray.dot(ray), ray.dot(from_end), from_end.dot(from_end) - size.z * size.z));
    keep_nearer(smaller(ends, ((along > 0) & (along < size.x)) ? side : kMiss), index, depth[x], owners[x]);
  }
}

HAREC_KERNEL void hit_box(const Rays rays, const Vector size, int index, int y, int left, int right,
                          float* __restrict depth, int* __restrict owners) {
  for (int x = left; x < right; ++x) {
    const Vector ray = rays.through(x, y);
    float enter = -kMiss;
    float leave = kMiss;
    const auto between_faces = [&](float eye, float direction, float half) {
      const float inverse = 1 / (direction + 1e-12F);
      enter = larger(enter, -eye * inverse - half * std::abs(inverse));
      leave = smaller(leave, -eye * inverse + half * std::abs(inverse));
    };
    between_faces(rays.eye.x, ray.x, size.x);
    between_faces(rays.eye.y, ray.y, size.y);
    between_faces(rays.eye.z, ray.z, size.z);
    keep_nearer(enter < leave ? enter : kMiss, index, depth[x], owners[x]);
  }
}

// A point of a solid, in its own space: which way it faces, and where it lies on the texture.
struct Surface {
  Vector normal;
  float u, v;
};

Surface box_surface(const Vector& at, const Vector& size) {
  const Vector gap{size.x - std::abs(at.x), size.y - std::abs(at.y), size.z - std::abs(at.z)};
  if (gap.x < gap.y && gap.x < gap.z) return {{std::copysign(1.0F, at.x), 0, 0}, at.z, at.y};
  if (gap.y < gap.z) return {{0, std::copysign(1.0F, at.y), 0}, at.x, at.z};
  return {{0, 0, std::copysign(1.0F, at.z)}, at.x, at.y};
}

Surface limb_surface(const Vector& at, const Solid& solid) {
  const float past_end = at.y - smaller(larger(at.y, 0), solid.size.x);
  return {Vector{at.x, past_end, at.z / solid.flatten}.unit(), at.x + 0.5F * at.z * solid.flatten, at.y};
}

float sample(const TextureBank& bank, const Pattern& pattern, float u, float v) {
  if (pattern.contrast == 0) return 0;
  constexpr float kBias = 64 * kTextureSide;  // makes truncation round down
  constexpr float kFarthest = 1e6F;
  const auto texel = [&](float at) {
    return smaller(larger(at * pattern.repeats * kTextureSide + kBias, 0), kFarthest);
  };
  const float x = texel(u);
  const float y = texel(v);
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const int tile = static_cast<int>(smaller(larger(pattern.texture, 0), static_cast<float>(bank.count - 1)));
  const auto along = [&](int line) {
    const float* values = bank.tiles + (tile * kTextureSide + line % kTextureSide) * kTextureSide;
    const float first = values[column % kTextureSide];
    return first + (values[(column + 1) % kTextureSide] - first) * (x - static_cast<float>(column));
  };
  const float upper = along(row);
  return pattern.contrast * (upper + (along(row + 1) - upper) * (y - static_cast<float>(row)));
}

float light_on(const Vector& point, const Vector& normal, const Lamp& lamp) {
  const Vector to_lamp = lamp.position - point;
  const float squared = to_lamp.dot(to_lamp) + 1e-6F;
  // Light wraps a little round a body, as it does off the walls of a room.
  const float facing = larger(normal.dot(to_lamp) / std::sqrt(squared) + 0.3F, 0) / 1.3F;
  const float dimming = 1 + lamp.falloff * (squared / lamp.position.dot(lamp.position) - 1);
  return lamp.ambient * (0.85F + 0.15F * normal.y) + lamp.strength * facing / larger(dimming, 0.3F);
}

float level_at(const Solid& solid, int index, const Vector& at, const Lamp& lamp,
               const TextureBank& textures) {
  constexpr float kSheen = 12;  // even black cloth shows its folds
  const Surface surface = solid.is_box != 0 ? box_surface(at, solid.size) : limb_surface(at, solid);
  const float shift = 0.37F * static_cast<float>(index % 8);  // or both sleeves would crease alike
  const float pattern = sample(textures, solid.print, surface.u, surface.v) +
                        sample(textures, solid.creases, surface.u + shift, surface.v + shift);
  const Placement& placement = solid.placement;
  const Vector point = placement.origin + placement.outward({at.x, at.y, at.z * solid.flatten});
  const float light = light_on(point, placement.outward(surface.normal), lamp);
  return larger(solid.tone + (solid.tone + kSheen) * pattern, 0) * (solid.glow + (1 - solid.glow) * light);
}

}  // namespace

void draw(const Solid* solids, int count, const Camera& camera, const Lamp& lamp, const TextureBank& textures,
          const Canvas& canvas, Coverage* coverage) {
  std::vector<int> owners(static_cast<std::size_t>(canvas.width) * canvas.height, -1);
  std::vector<Rays> rays;
  rays.reserve(count);
  const Coverage nothing{0, canvas.width, canvas.height, 0, 0};
  Coverage all = nothing;
  const auto extend = [](Coverage& area, const Coverage& part) {
    area = {area.pixels + part.pixels, std::min(area.left, part.left), std::min(area.top, part.top),
            std::max(area.right, part.right), std::max(area.bottom, part.bottom)};
  };
  for (int index = 0; index < count; ++index) {
    const Solid& solid = solids[index];
    rays.emplace_back(solid, camera, canvas);
    coverage[index] = nothing;
    const Coverage bounds = bounds_of(solid, camera, canvas);
    if (bounds.left >= bounds.right || bounds.top >= bounds.bottom) continue;
    extend(all, bounds);
    // Whole vectors of pixels, because a few left over cost more than the vector would.
    const int right = std::min(bounds.left + (bounds.right - bounds.left + 7) / 8 * 8, canvas.width);
    for (int y = bounds.top; y < bounds.bottom; ++y) {
      (solid.is_box != 0 ? hit_box : hit_limb)(rays[index], solid.size, index, y, bounds.left, right,
                                               canvas.depth + y * canvas.width, &owners[y * canvas.width]);
    }
  }
  for (int y = all.top; y < all.bottom; ++y) {
    for (int x = all.left, pixel = y * canvas.width + x; x < all.right; ++x, ++pixel) {
      const int index = owners[pixel];
      if (index < 0) continue;
      const Vector at = rays[index].eye + rays[index].through(x, y) * canvas.depth[pixel];
      canvas.levels[pixel] = level_at(solids[index], index, at, lamp, textures);
      extend(coverage[index], {1, x, y, x + 1, y + 1});
    }
  }
}

}  // namespace raycast
