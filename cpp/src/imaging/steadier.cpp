#include "imaging/steadier.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

// Distances are in frame pixels.
constexpr int kLeastSide = 100;      // a smaller frame is a crop, with more person in it than room
constexpr float kTremor = 0.2F;      // the background's tolerance takes care of less
constexpr float kShakingS = 2;       // how long after a tremor every frame is measured in full
constexpr float kGlidePerS = 0.05F;  // the resting place follows so slowly that the background keeps up
constexpr float kMostRest = 1.5F;    // once it has gone this far, the landmarks are taken anew
constexpr float kFarthest = Landmark::kReach + 1;
constexpr int kMargin = Landmark::kReach + 4;  // room for kFarthest, a gradient and interpolation

constexpr int kCandidates = 128;   // places tried for each landmark
constexpr float kLostS = 3;        // a landmark that has not fitted for this long is replaced
constexpr int kStillLead = 3;      // more landmarks in place than out of it, which show a steady camera
constexpr float kBaffledS = 0.5F;  // keeps a noisy or crowded picture from being searched in every frame

constexpr float kSimilar = 0.4F;  // the likeness at which a landmark has a say
constexpr float kSame = 0.7F;     // and at which it fits, if it is also within kMisfit
constexpr float kMisfit = 0.4F;
constexpr float kGentle = 0.8F;  // after a smaller move, the next is likely to be found without a search
constexpr int kMostSteps = 5;
constexpr float kLastStep = 0.08F;
// A person's landmarks move together too, but are few and close to one another.
constexpr int kLeastFitting = 6;
constexpr std::size_t kLeastColumns = 4;

bool fits(const Landmark::Match& match, float distance) {
  return match.likeness > kSame && match.equations.solve().within(distance);
}

}  // namespace

// Takes the strongest edge: by turns upright and level, so that both directions are measured.
void Steadier::choose_landmark(const ImageView& frame, int tile, const Shift& shift) {
  constexpr int kHalf = Landmark::kSide / 2;
  constexpr int kScatter = 79;  // about kCandidates over the golden ratio, which spreads the places evenly
  const int width = (width_ - 2 * kMargin - Landmark::kSide) / kColumns;
  const int height = (height_ - 2 * kMargin - Landmark::kSide) / kRows;
  const int column = tile % kColumns;
  const int row = tile / kColumns;
  const std::ptrdiff_t across = kHalf / 2 * ((column + row) % 2 == 0 ? frame.pixel_stride : frame.row_stride);
  int strongest = -1;
  int left = 0;
  int top = 0;
  for (int candidate = 0; candidate < kCandidates; ++candidate) {
    const int x = kMargin + column * width + candidate * kScatter % kCandidates * width / kCandidates;
    const int y = kMargin + row * height + candidate * height / kCandidates;
    const Byte* middle =
        frame.at(x + kHalf + static_cast<int>(shift.x), y + kHalf + static_cast<int>(shift.y));
    const int strength = distance(middle[-across], middle[across]);
    if (strength <= strongest) continue;
    strongest = strength;
    left = x;
    top = y;
  }
  tiles_[tile].landmark.take(frame, left, top, shift);
  tiles_[tile].unseen_s = 0;
}

void Steadier::choose_all(const ImageView& frame, const Shift& shift) {
  for (int tile = 0; tile < kTiles; ++tile) choose_landmark(frame, tile, shift);
  position_ = shift;
  rest_ = {};
}

void Steadier::replace_a_lost_landmark(const ImageView& frame) {
  const auto lost = [](const Tile& tile) { return tile.unseen_s > kLostS; };
  const auto tile = static_cast<int>(std::find_if(tiles_.begin(), tiles_.end(), lost) - tiles_.begin());
  if (tile < kTiles) choose_landmark(frame, tile, position_);
}

bool Steadier::holds_still(const ImageView& frame) {
  for (int ahead = 1, found = 0; ahead <= kTiles && found < kStillLead; ++ahead) {
    const Landmark& landmark = tiles_[(turn_ + ahead) % kTiles].landmark;
    landmark.fetch(frame);
    found += landmark.usable() ? 1 : 0;
  }
  int lead = 0;
  for (int asked = 0; asked < kTiles && lead < kStillLead; ++asked) {
    turn_ = (turn_ + 1) % kTiles;
    Tile& tile = tiles_[turn_];
    if (!tile.landmark.usable()) continue;
    const bool in_place = fits(tile.landmark.compare(frame, {}), kTremor);
    if (in_place) tile.unseen_s = 0;
    lead += in_place ? 1 : -1;
  }
  return lead > 0;
}

// Improves on a shift that is right to about a pixel. Gives nothing unless the landmarks agree on the result.
std::optional<Shift> Steadier::align(const ImageView& frame, Shift shift) {
  for (int step = 0; step < kMostSteps && shift.within(kFarthest); ++step) {
    Equations all;
    std::bitset<kTiles> fitting;
    int usable = 0;
    int similar = 0;
    for (int tile = 0; tile < kTiles; ++tile) {
      if (!tiles_[tile].landmark.usable()) continue;
      ++usable;
      const Landmark::Match match = tiles_[tile].landmark.compare(frame, shift);
      if (match.likeness < kSimilar) continue;
      ++similar;
      fitting[tile] = fits(match, kMisfit);
      // Each has the same say whatever its contrast, and less the more it disagrees.
      const Shift own = match.equations.solve();
      const float misfit = 1 + (own.x * own.x + own.y * own.y) / (kMisfit * kMisfit);
      all.add(match.equations, 1 / (misfit * (match.equations.xx + match.equations.yy + 1)));
    }
    const int needed = std::max(kLeastFitting, usable / 2);
    if (similar < needed) break;
    const Shift correction = all.solve();
    shift = shift + correction;
    if (!correction.within(kLastStep)) continue;
    std::bitset<kColumns> columns;
    for (int tile = 0; tile < kTiles; ++tile) {
      if (fitting[tile]) columns.set(tile % kColumns);
    }
    if (static_cast<int>(fitting.count()) < needed || columns.count() < kLeastColumns) break;
    for (int tile = 0; tile < kTiles; ++tile) {
      if (fitting[tile]) tiles_[tile].unseen_s = 0;
    }
    return shift;
  }
  return std::nullopt;
}

std::optional<Shift> Steadier::locate(const ImageView& frame) {
  for (const Tile& tile : tiles_) tile.landmark.fetch(frame);
  if (gentle_) {
    if (const std::optional<Shift> near = align(frame, position_)) return near;
  }
  Landmark::Votes votes{};
  for (const Tile& tile : tiles_) {
    if (tile.landmark.usable()) tile.landmark.vote(frame, votes);
  }
  return align(frame, Landmark::winner(votes));
}

void Steadier::follow(const ImageView& frame, float elapsed) {
  const std::optional<Shift> found = locate(frame);
  if (!found && shaking_s_ == 0) baffled_s_ = kBaffledS;
  gentle_ = found && (*found - position_).within(kGentle);
  position_ = found.value_or(rest_);
  const Shift away = position_ - rest_;
  if (!away.within(kTremor)) shaking_s_ = kShakingS;
  if (shaking_s_ == 0) {
    position_ = {};
    return;
  }
  const float glide = kGlidePerS * std::min(elapsed, 1.0F);
  rest_ = rest_ + Shift{std::clamp(away.x, -glide, glide), std::clamp(away.y, -glide, glide)};
  if (!rest_.within(kMostRest) && found && away.within(kMostRest)) choose_all(frame, position_ - rest_);
}

Shift Steadier::update(const ImageView& frame, float elapsed) {
  if (std::min(frame.width, frame.height) < kLeastSide) return {};
  const ImageView green = frame.channel(1);  // the same in RGB and BGR
  const bool calmed = shaking_s_ > 0 && shaking_s_ <= elapsed;
  if (frame.width != width_ || frame.height != height_ || calmed || !rest_.within(Landmark::kReach)) {
    width_ = frame.width;
    height_ = frame.height;
    turn_ = 0;
    gentle_ = true;
    shaking_s_ = baffled_s_ = 0;
    choose_all(green, {});
    return {};
  }
  shaking_s_ = std::max(shaking_s_ - elapsed, 0.0F);
  baffled_s_ = std::max(baffled_s_ - elapsed, 0.0F);
  for (Tile& tile : tiles_) tile.unseen_s += elapsed;
  if (shaking_s_ > 0 || (baffled_s_ == 0 && !holds_still(green))) follow(green, elapsed);
  replace_a_lost_landmark(green);
  return position_ - rest_;
}

}  // namespace harec
