#include "tracking/personhood.hpp"

#include <algorithm>
#include <cmath>

namespace harec {
namespace {

// The network is far surer of real people than of anything else, so even odds count against.
constexpr float kNeutral = 0.95F;
constexpr float kConfirmingEvidence = 0.9F;  // one glimpse at 0.98, or three at 0.965
constexpr float kEstablishingEvidence = 5;   // two at 0.996; until then, lukewarm glimpses undo it
constexpr float kRejectingEvidence = -3;
constexpr float kLeastEvidence = -6;  // so that a person can soon outweigh a bad start
constexpr float kClearlySeen = 0.9F;
constexpr float kDoubted = 0.3F;
constexpr float kLongestDoubtS = 5;
constexpr float kSunk = 0.75F;  // of the standing height

float log_odds(float probability) {
  const float bounded = std::clamp(probability, 0.001F, 0.999F);
  return std::log(bounded / (1 - bounded));
}

}  // namespace

bool Personhood::in_sight() const { return latest_ > kClearlySeen; }
bool Personhood::undoubted() const { return latest_ > kDoubted; }

void Personhood::hear(float person, float standing, float height, float elapsed) {
  latest_ = person;
  if (in_sight()) {
    down_ = standing < 0.5F;
    standing_height_ = down_ ? 0 : height;
  }
  if (evidence_ >= kEstablishingEvidence) {
    down_ = down_ || height < kSunk * standing_height_;
    doubted_s_ = in_sight() ? 0 : doubted_s_ + (undoubted() ? 0 : elapsed);
    if (doubted_s_ < kLongestDoubtS || down_) return;
    *this = {};
  }
  evidence_ = std::max(evidence_ + log_odds(person) - log_odds(kNeutral), kLeastEvidence);
  if (evidence_ <= kRejectingEvidence && !(confirmed() && down_)) verdict_ = Verdict::thing;
  if (evidence_ >= kConfirmingEvidence) verdict_ = Verdict::person;
}

void Personhood::restore(bool down) {
  verdict_ = Verdict::person;
  evidence_ = kEstablishingEvidence;
  down_ = down;
}

void Personhood::take_over(const Personhood& other) {
  if (other.confirmed() && !confirmed()) *this = other;
}

}  // namespace harec
