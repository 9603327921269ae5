#include "background/channel_picker.hpp"

#include <cstdlib>
#include <utility>

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr int kPitch = 4;  // cells from one spot to the next
constexpr float kLookIntervalS = 0.12F;
constexpr int kStrangeLooks = 16;  // after these, a change that is not foreground is the empty scene
constexpr float kVacantS = 10;     // with nothing in view for this long, the mix returns

// Differences from the empty scene, in grey levels.
constexpr int kClear = 24;
constexpr int kFaint = 12;

constexpr int kLeastRevealed = 4;    // about as many spots as the smallest person covers
constexpr int kRevealedPerLost = 3;  // so that two people do not pull the choice back and forth
constexpr int kSpotsPerChanged = 3;  // more change than one spot in so many is a change of light
constexpr int kLeastMeanLevel = 32;  // a darker channel would pass for a lost signal

int cell_of(int spot) { return spot * kPitch + kPitch / 2; }

}  // namespace

int ChannelPicker::level(const Colour& colour, int choice) {
  return choice == kMix ? (colour[0] + 2 * colour[1] + colour[2] + 2) / 4 : colour[choice];
}

ImageView ChannelPicker::view(const ImageView& frame) const {
  return choice_ == kMix ? frame : frame.channel(choice_);
}

ChannelPicker::Colour ChannelPicker::colour_at(const ImageView& frame, int x, int y) const {
  const int middle = (grid_.step - 1) / 2;
  const Byte* pixel =
      frame.at(std::clamp(x * grid_.step + middle + static_cast<int>(frame.shift_x), 0, frame.width - 1),
               std::clamp(y * grid_.step + middle + static_cast<int>(frame.shift_y), 0, frame.height - 1));
  return {pixel[0], pixel[frame.channel_stride], pixel[2 * frame.channel_stride]};
}

void ChannelPicker::start(const ImageView& frame, const Grid& grid) {
  grid_ = grid;
  columns_ = grid.width / kPitch;
  rows_ = grid.height / kPitch;
  spots_.clear();
  for (int column = 0; column < columns_; ++column) {
    for (int row = 0; row < rows_; ++row)
      spots_.push_back({colour_at(frame, cell_of(column), cell_of(row)), 0});
  }
  waited_s_ = vacant_s_ = 0;
}

// Also learns the empty scene. Returns the number of spots that have changed.
int ChannelPicker::survey(const ImageView& frame, const Bytes& foreground, Tallies& tallies) {
  int changed = 0;
  Spot* spot = spots_.data();
  for (int column = 0; column < columns_; ++column) {
    Tallies own{};
    int shown = 0;
    int run = 0;
    for (int row = 0; row < rows_; ++row, ++spot) {
      const Colour seen = colour_at(frame, cell_of(column), cell_of(row));
      const bool covered = foreground[grid_.index(cell_of(column), cell_of(row))] != 0;
      const auto change = [&](int choice) {
        return std::abs(level(seen, choice) - level(spot->empty, choice));
      };
      if (std::max({change(0), change(1), change(2)}) < kClear) {
        if (!covered) *spot = {seen, 0};
        run = 0;
        continue;
      }
      ++changed;
      const int present = change(choice_);
      shown += covered || present >= kClear ? 1 : 0;
      if (++run > 1) {  // a lone spot is noise
        for (int choice = 0; choice <= kMix; ++choice) {
          own[choice].revealed += !covered && present < kFaint && change(choice) >= kClear ? 1 : 0;
          own[choice].lost += present >= kClear && change(choice) < kFaint ? 1 : 0;
        }
      }
      if (!covered && ++spot->strange > kStrangeLooks) *spot = {seen, 0};
    }
    for (int choice = 0; choice <= kMix; ++choice) {
      tallies[choice].revealed += own[choice].revealed;
      tallies[choice].lost += own[choice].lost;
      tallies[choice].shown += own[choice].revealed > 0 ? shown : 0;
    }
  }
  return changed;
}

int ChannelPicker::choose(Tallies& tallies) const {
  std::array<std::pair<int, int>, kMix + 1> merits{};
  for (int choice = 0; choice <= kMix; ++choice) {
    Tally& tally = tallies[choice];
    // Someone who mostly shows already is left as they are.
    if (tally.revealed < std::max({kLeastRevealed, kRevealedPerLost * tally.lost, tally.shown})) continue;
    for (const Spot& spot : spots_) tally.light += level(spot.empty, choice);
    if (tally.light >= kLeastMeanLevel * columns_ * rows_)
      merits[choice] = {tally.revealed - tally.lost, tally.light};
  }
  if (merits[0] == merits[2]) merits[0] = merits[2] = {};  // only their order could decide
  int best = choice_;
  for (const int choice : {kMix, 1, 0, 2}) {
    if (merits[choice] > merits[best]) best = choice;
  }
  return best;
}

bool ChannelPicker::update(const ImageView& frame, const Grid& grid, const Bytes& foreground, float elapsed) {
  if (!frame.colour || !grid_.same_frame(frame.width, frame.height)) {
    if (grid_.width == 0) choice_ = kMix;
    if (frame.colour) start(frame, grid);
    return false;
  }
  waited_s_ += elapsed;
  if (waited_s_ < kLookIntervalS) return false;
  Tallies tallies{};
  const int changed = survey(frame, foreground, tallies);
  vacant_s_ = changed < kLeastRevealed ? vacant_s_ + waited_s_ : 0;
  waited_s_ = 0;
  if (changed * kSpotsPerChanged > columns_ * rows_) return false;
  last_choice_ = std::exchange(choice_, vacant_s_ > kVacantS ? kMix : choose(tallies));
  return choice_ != last_choice_;
}

void ChannelPicker::translate(const ImageView& frame, const Bytes& image, const Bytes& foreground,
                              Background& background) const {
  for (int y = 0; y < grid_.height; ++y) {
    for (int x = 0; x < grid_.width; ++x) {
      // The four spots round the cell guess its new level. The one that was most like it is believed.
      const int cell = grid_.index(x, y);
      const int before = background.expected()[cell];
      const Colour seen = colour_at(frame, x, y);
      const auto tint = [&](const Colour& colour) {
        return level(colour, choice_) - level(colour, last_choice_);
      };
      int guess = 0;
      int least_error = 256;
      bool explained = false;
      bool calm = true;
      for (const int corner : {0, 1, 2, 3}) {
        const int column = std::clamp((x + (corner % 2 * 2 - 1) * kPitch / 2) / kPitch, 0, columns_ - 1);
        const int row = std::clamp((y + (corner / 2 * 2 - 1) * kPitch / 2) / kPitch, 0, rows_ - 1);
        const Spot& spot = spots_[column * rows_ + row];
        calm = calm && spot.strange == 0;
        explained = explained || std::abs(tint(seen) - tint(spot.empty)) < kFaint;
        const int error = std::abs(level(spot.empty, last_choice_) - before);
        if (error >= least_error) continue;
        least_error = error;
        guess = before + tint(spot.empty);
      }
      const bool in_view = foreground[cell] == 0 && (calm || explained);
      background.assume(cell, in_view ? image[cell] : guess);
    }
  }
}

}  // namespace harec
