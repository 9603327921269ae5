#include "tracking/crowd.hpp"

namespace harec {
namespace {

// How long the evidence takes to fade, while several tracks stay in their places and while they do not.
constexpr float kMemoryS = 30;
constexpr float kShortMemoryS = 3;
constexpr float kPillarArea = 1 / 12.0F;  // of its height squared
constexpr float kBranchedRuns = 1.2F;     // a row
constexpr float kLeastHeight = 0.2F;      // of the picture
constexpr float kFullHeight = 0.7F;       // of the figures seen together
// The least gap between two people, in heights.
constexpr float kBranchedGap = 0.25F;
constexpr float kPlainGap = 0.9F;

bool pillar(const Blob& blob) {
  const int height = blob.rect.height();
  return height >= blob.rect.width() && ratio(blob.area, height * height) >= kPillarArea;
}

bool branched(const Blob& blob) { return ratio(blob.runs, blob.rect.height()) >= kBranchedRuns; }

// Two raised arms are pillars too, but neither has limbs of its own and they are never far apart.
bool two_people(const Blob& large, const Blob& small) {
  const float gap = ratio(large.rect.gap(small.rect), large.rect.height());
  return 3 * small.area > large.area && gap > (branched(large) && branched(small) ? kBranchedGap : kPlainGap);
}

}  // namespace

void Crowd::update(const TrackStates& people, const Parts& parts, const Grid& grid, float elapsed) {
  Owners travellers = 0;
  int stayers = 0;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    const bool travels = !people[index].departure.may_be_limbs();
    travellers |= travels ? owner_bit(index) : 0;
    stayers += travels ? 0 : 1;
  }
  const auto figure = [&](const Part& part) {
    return (part.owners & travellers) == 0 && ratio(part.rect.height(), grid.height) >= kLeastHeight &&
           pillar(part) && part.moves();
  };
  const auto first = std::find_if(parts.begin(), parts.end(), figure);
  const auto another = [&](const Part& part) { return figure(part) && two_people(*first, part); };
  const auto second = first == parts.end() ? first : std::find_if(first + 1, parts.end(), another);
  if (second == parts.end()) {
    evidence_s_ = std::max(evidence_s_ - elapsed / (stayers > 1 ? kMemoryS : kShortMemoryS), 0.0F);
    return;
  }
  const auto height = static_cast<float>(std::min(first->rect.height(), second->rect.height()));
  figure_height_ = evidence_s_ == 0 ? height : std::max(figure_height_, height);
  evidence_s_ = std::min(evidence_s_ + elapsed, 1.0F);
}

bool Crowd::full_figure(const Blob& blob) const {
  return pillar(blob) && static_cast<float>(blob.rect.height()) > kFullHeight * figure_height_;
}

}  // namespace harec
