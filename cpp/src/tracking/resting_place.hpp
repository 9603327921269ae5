// A coarse picture of someone who is down and still. While it holds they are there, whatever the foreground
// and the network make of a change of light or of a passer-by.
#pragma once

#include <array>

#include "tracking/parts.hpp"

namespace harec {

class RestingPlace {
 public:
  RestingPlace() = default;
  // `all` is their foreground, and `body` the part of the picture to keep.
  RestingPlace(const Blob& all, const Rect& body, const Evidence& evidence);

  bool known() const { return all_.area > 0; }
  const Blob& foreground() const { return all_; }
  // The place looks the same, in whatever light.
  bool unchanged(const Evidence& evidence) const;
  // Most of their own cells are as bright as they were.
  bool showing(const Evidence& evidence) const;
  // Many of those show the background again.
  bool vacated(const Evidence& evidence) const;

 private:
  static constexpr int kSide = 16;
  static constexpr int kSamples = kSide * kSide;
  using Samples = std::array<std::uint8_t, kSamples>;

  Samples sample(const Bytes& plane, const Grid& grid) const;
  template <typename Holds>
  float share_of_own(Holds holds) const;

  Blob all_;
  Rect body_;
  Samples levels_{};
  Samples own_{};  // non-zero on their foreground
};

}  // namespace harec
