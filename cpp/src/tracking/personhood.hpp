// Whether a track is a person, going by all that the body network has said of it.
#pragma once

#include <cstdint>

namespace harec {

class Personhood {
 public:
  enum class Verdict : std::uint8_t {
    undecided,
    thing,   // it can still turn out to be a person
    person,  // it stays one, unless what it follows turns out to have been left behind
  };

  // Takes one glimpse's probabilities. `height` is the track's, and `elapsed` the time since the last
  // glimpse.
  void hear(float person, float standing, float height, float elapsed);
  // For someone who was confirmed before a restart.
  void restore(bool down);
  void take_over(const Personhood& other);

  Verdict verdict() const { return verdict_; }
  bool confirmed() const { return verdict_ == Verdict::person; }
  // Last made out sitting or lying, or sunk since. Furniture or a blanket may hide such a body from the
  // network.
  bool down() const { return down_; }
  // The last glimpse clearly showed them; or at least did not speak against them.
  bool in_sight() const;
  bool undoubted() const;

 private:
  Verdict verdict_ = Verdict::undecided;
  float evidence_ = 0;  // the sum of each glimpse's log odds, less those that would be no evidence
  float latest_ = 0;    // the probability from the last glimpse
  float doubted_s_ = 0;
  float standing_height_ = 0;
  bool down_ = false;
};

}  // namespace harec
