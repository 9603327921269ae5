// What the ray caster is given. Each struct is a row of floats, laid out as harec_export.render builds it.
// Lengths are in metres.
#pragma once

#include <cmath>

namespace raycast {

struct Vector {
  float x, y, z;

  Vector operator+(const Vector& other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vector operator-(const Vector& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vector operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  float dot(const Vector& other) const { return x * other.x + y * other.y + z * other.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this) + 1e-12F)); }
};

// An origin and three axes of unit length, at right angles.
struct Placement {
  Vector origin, x, y, z;

  Vector inward(const Vector& direction) const {
    return {direction.dot(x), direction.dot(y), direction.dot(z)};
  }
  Vector outward(const Vector& direction) const {
    return x * direction.x + y * direction.y + z * direction.z;
  }
};

struct Pattern {
  float texture;  // an index into the bank
  float contrast;
  float repeats;  // a metre
};

// A box about its origin, or a limb: a cone with round ends that runs from its origin along y.
struct Solid {
  Placement placement;
  float is_box;
  Vector size;    // a box's half sides; a limb's length, and its radii at the start and the end
  float flatten;  // a limb's thickness along z, as a share of that along x
  float tone;     // its grey level in full light
  float glow;     // the share of that which needs no light
  Pattern print;
  Pattern creases;
};

// A pinhole whose axes point left, up and forward, with focal lengths in pixels.
struct Camera {
  Placement placement;
  float focal_x, focal_y;
};

struct Lamp {
  Vector position;
  float ambient;
  float strength;  // at the world's origin
  float falloff;   // from 0 for the sun to 1 for a bare bulb
  float softness;  // how fast a shadow's edge widens with distance
  float shadow;    // the share of the light that a full shadow takes
};

}  // namespace raycast
