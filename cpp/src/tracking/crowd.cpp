#include "tracking/crowd.hpp"

namespace harec {
namespace {

constexpr float kMemoryS = 30;

bool pillar(const Blob& blob) {
  const int height = blob.rect.height();
  return height >= blob.rect.width() && 12 * blob.area >= height * height;
}

bool branched(const Blob& blob) { return 5 * blob.runs >= 6 * blob.rect.height(); }

// Two raised arms are pillars too, but neither has limbs of its own and they are never far apart.
bool two_people(const Blob& large, const Blob& small) {
  const float gap = ratio(large.rect.gap(small.rect), large.rect.height());
  return 3 * small.area > large.area && gap > (branched(large) && branched(small) ? 0.25F : 0.9F);
}

}  // namespace

void Crowd::update(const TrackStates& people, const Parts& parts, const Grid& grid, float elapsed) {
  Owners travellers = 0;
  int stayers = 0;
  for (int index = 0; index < static_cast<int>(people.size()); ++index) {
    const bool travels = people[index].whole() || people[index].departure.on_course();
    travellers |= travels ? owner_bit(index) : 0;
    stayers += travels ? 0 : 1;
  }
  const auto figure = [&](const Part& part) {
    return (part.owners & travellers) == 0 && 5 * part.rect.height() >= grid.height && pillar(part) &&
           part.moves();
  };
  const auto first = std::find_if(parts.begin(), parts.end(), figure);
  const auto another = [&](const Part& part) { return figure(part) && two_people(*first, part); };
  const auto second = first == parts.end() ? first : std::find_if(first + 1, parts.end(), another);
  if (second == parts.end()) {
    evidence_s_ = std::max(evidence_s_ - elapsed / (stayers > 1 ? kMemoryS : 3), 0.0F);
    return;
  }
  const auto height = static_cast<float>(std::min(first->rect.height(), second->rect.height()));
  figure_height_ = evidence_s_ == 0 ? height : std::max(figure_height_, height);
  evidence_s_ = std::min(evidence_s_ + elapsed, 1.0F);
}

bool Crowd::full_figure(const Blob& blob) const {
  return pillar(blob) && static_cast<float>(blob.rect.height()) > 0.7F * figure_height_;
}

}  // namespace harec
