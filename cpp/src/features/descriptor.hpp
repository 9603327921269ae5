// A descriptor turns one look at one person into a few numbers. Each person has their own instances,
// which may remember the previous look; nothing here knows about the scene or about other people.
#pragma once

#include <memory>
#include <string>

#include "harec/image.hpp"

namespace harec {

struct Look {
  ImageView frame;
  Box box;
  // Non-zero on the person, cropped to their box: at full resolution if the caller supplied a mask,
  // otherwise at working size. At least one pixel each way, and possibly all zero.
  ImageView silhouette;
  float elapsed = 0;  // seconds since this person's previous look; 0 on the first, which resets any memory
};

class Descriptor {
 public:
  virtual ~Descriptor() = default;
  virtual int size() const = 0;
  // Writes size() finite values. Allocates nothing once buffers have grown to the input's size.
  virtual void describe(const Look& look, float* out) = 0;
};

// Where a named descriptor's values come from. Names that share `make` are parts of one computation.
struct DescriptorSource {
  std::unique_ptr<Descriptor> (*make)();
  int offset;
  int size;
};

// Throws std::invalid_argument for a name that is no descriptor's.
DescriptorSource find_descriptor(const std::string& name);

}  // namespace harec
