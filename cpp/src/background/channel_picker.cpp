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
constexpr int kClear = 18;
constexpr int kFaint = 10;
constexpr int kHiddenRatio = 3;

constexpr int kLeastRevealed = 4;    // about as many spots as the smallest person covers
constexpr int kRevealedPerLost = 3;  // so that two people do not pull the choice back and forth
constexpr int kSpotsPerChanged = 3;  // more change than one spot in so many is a change of light
// A dark channel would pass for a lost signal. None is picked below the first level, or kept below the
// second.
constexpr int kLeastMeanLevel = 32;
constexpr int kDarkMeanLevel = 28;

// Whether a change that is `other` in one choice is as good as lost in the choice where it is `own`.
bool hides(int own, int other) { return other >= kClear && own < kClear && kHiddenRatio * own < other; }

int cell_of(int spot) { return spot * kPitch + kPitch / 2; }

// One pixel from the middle of each cell.
class CellColours {
 public:
  CellColours(const ImageView& frame, const Grid& grid)
      : frame_(frame),
        step_(grid.step),
        left_((step_ - 1) / 2 + static_cast<int>(std::lround(frame.shift_x))),
        top_((step_ - 1) / 2 + static_cast<int>(std::lround(frame.shift_y))) {}

  std::array<Byte, 3> at(int x, int y) const {
    const Byte* pixel = frame_.at(std::min(std::max(left_ + x * step_, 0), frame_.width - 1),
                                  std::min(std::max(top_ + y * step_, 0), frame_.height - 1));
    return {pixel[0], pixel[frame_.channel_stride], pixel[2 * frame_.channel_stride]};
  }

 private:
  ImageView frame_;
  int step_;
  int left_;
  int top_;
};

}  // namespace

int ChannelPicker::level(const Colour& colour, int choice) {
  return choice == kMix ? (colour[0] + 2 * colour[1] + colour[2] + 2) / 4 : colour[choice];
}

ImageView ChannelPicker::view(const ImageView& frame) const {
  return choice_ == kMix ? frame : frame.channel(choice_);
}

void ChannelPicker::start(const ImageView& frame, const Grid& grid) {
  grid_ = grid;
  columns_ = grid.width / kPitch;
  rows_ = grid.height / kPitch;
  spots_.clear();
  const CellColours colours(frame, grid);
  for (int column = 0; column < columns_; ++column) {
    for (int row = 0; row < rows_; ++row) spots_.push_back({colours.at(cell_of(column), cell_of(row)), 0});
  }
  waited_s_ = vacant_s_ = 0;
}

// Also learns the empty scene. Returns the number of spots that have changed.
int ChannelPicker::survey(const ImageView& frame, const Bytes& allowed, const Bytes& foreground,
                          Tallies& tallies) {
  const CellColours colours(frame, grid_);
  const int rows = rows_;  // copies, since a write to a byte could otherwise be a write to these
  const int row_cells = kPitch * grid_.stride;
  int changed = 0;
  Spot* spot = spots_.data();
  for (int column = 0; column < columns_; ++column) {
    const Byte* cells = foreground.data() + grid_.index(cell_of(column), cell_of(0));
    Tallies own{};
    int in_column = 0;
    int last_changed = -2;
    for (int row = 0; row < rows; ++row, ++spot) {
      const Colour seen = colours.at(cell_of(column), cell_of(row));
      const bool covered = cells[row * row_cells] != 0;
      const auto near = [&](int channel) { return std::abs(seen[channel] - spot->empty[channel]) < kClear; };
      if (near(0) && near(1) && near(2)) {
        if (!covered) *spot = {seen, 0};
        continue;
      }
      const auto change = [&](int choice) {
        return std::abs(level(seen, choice) - level(spot->empty, choice));
      };
      const int present = change(choice_);
      if (allowed[grid_.index(cell_of(column), cell_of(row))] == 0) continue;
      ++in_column;
      if (std::exchange(last_changed, row) == row - 1) {  // a lone spot is noise
        for (int choice = 0; choice <= kMix; ++choice) {
          own[choice].lost += hides(change(choice), present) ? 1 : 0;
          if (!hides(present, change(choice))) continue;
          ++own[choice].revealed;
          own[choice].contrast += 256 * change(choice) / (level(spot->empty, choice) + kLeastMeanLevel);
        }
      }
      if (!covered && ++spot->strange > kStrangeLooks) *spot = {seen, 0};
    }
    for (int choice = 0; choice <= kMix && in_column > 0; ++choice) {
      tallies[choice].revealed += own[choice].revealed;
      tallies[choice].contrast += own[choice].contrast;
      tallies[choice].lost += own[choice].lost;
      tallies[choice].shown += own[choice].revealed > 0 ? in_column - own[choice].revealed : 0;
    }
    changed += in_column;
  }
  return changed;
}

int ChannelPicker::mean_level(int choice) const {
  int sum = 0;
  for (const Spot& spot : spots_) sum += level(spot.empty, choice);
  return sum / (columns_ * rows_);
}

int ChannelPicker::choose(const Tallies& tallies) const {
  if (choice_ != kMix && (vacant_s_ > kVacantS || mean_level(choice_) < kDarkMeanLevel)) return kMix;
  std::array<int, kMix + 1> merits{};
  for (int choice = 0; choice <= kMix; ++choice) {
    const Tally& tally = tallies[choice];
    // Someone who mostly shows already is left as they are.
    if (tally.revealed < std::max({kLeastRevealed, kRevealedPerLost * tally.lost, tally.shown})) continue;
    if (mean_level(choice) >= kLeastMeanLevel) merits[choice] = tally.contrast;
  }
  if (merits[0] == merits[2]) merits[0] = merits[2] = 0;  // only their order could decide
  int best = choice_;
  for (const int choice : {kMix, 1, 0, 2}) {
    if (merits[choice] > merits[best]) best = choice;
  }
  return best;
}

bool ChannelPicker::update(const ImageView& frame, const Grid& grid, const Bytes& allowed,
                           const Bytes& foreground, float elapsed) {
  if (!frame.colour || !grid_.same_frame(frame.width, frame.height)) {
    if (frame.colour) start(frame, grid);
    return false;
  }
  waited_s_ += elapsed;
  if (waited_s_ < kLookIntervalS) return false;
  Tallies tallies{};
  const int changed = survey(frame, allowed, foreground, tallies);
  const bool vacant =
      choice_ != kMix && changed < kLeastRevealed &&
      std::count(foreground.data(), foreground.data() + grid.span(), 255) < smallest_person(grid);
  vacant_s_ = vacant ? vacant_s_ + waited_s_ : 0;
  waited_s_ = 0;
  if (changed * kSpotsPerChanged > columns_ * rows_) return false;
  last_choice_ = std::exchange(choice_, choose(tallies));
  return choice_ != last_choice_;
}

void ChannelPicker::translate(const ImageView& frame, const Bytes& image, const Bytes& foreground,
                              Background& background) const {
  const CellColours colours(frame, grid_);
  for (int y = 0; y < grid_.height; ++y) {
    for (int x = 0; x < grid_.width; ++x) {
      // The four spots round the cell guess its new level. The one that was most like it is believed.
      const int cell = grid_.index(x, y);
      const int before = background.expected()[cell];
      const Colour seen = colours.at(x, y);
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
