// Everything after the frame sees one grey picture. That is normally the mix of the three channels, in which
// red on blue can vanish. This watches a coarse grid of pixels in colour, and when something appears that
// the mix hides, picks the single channel that shows it. The choice never depends on the channels' order.
#pragma once

#include <array>
#include <vector>

#include "background/background.hpp"

namespace harec {

class ChannelPicker {
 public:
  void reset() {
    grid_ = {};
    choice_ = kMix;
  }
  // For a restart.
  int choice() const { return choice_; }
  void resume(int choice) { choice_ = choice >= 0 && choice < kMix ? choice : kMix; }
  // Looks at the frame now and then. True if the choice has changed, which calls for translate().
  bool update(const ImageView& frame, const Grid& grid, const Bytes& allowed, const Bytes& foreground,
              float elapsed);
  // The frame as it is to be seen.
  ImageView view(const ImageView& frame) const;
  // Brings the background from the last choice to this one. `image` is the working image of view(frame).
  void translate(const ImageView& frame, const Bytes& image, const Bytes& foreground,
                 Background& background) const;

 private:
  static constexpr int kMix = 3;  // the choices before it are channels
  using Colour = std::array<std::uint8_t, kMix>;

  struct Spot {
    Colour empty;          // what the empty scene looks like here
    std::uint8_t strange;  // the looks for which it has been something else, without being foreground
  };
  struct Tally {
    int revealed = 0;  // spots that a choice shows and the present one hides
    int lost = 0;      // the reverse
    int shown = 0;     // other changed spots, above and below the revealed
    int contrast = 0;  // summed over the revealed, in 256ths of the empty scene's level
  };
  using Tallies = std::array<Tally, kMix + 1>;

  static int level(const Colour& colour, int choice);
  void start(const ImageView& frame, const Grid& grid);
  int survey(const ImageView& frame, const Bytes& allowed, const Bytes& foreground, Tallies& tallies);
  int mean_level(int choice) const;
  int choose(const Tallies& tallies) const;

  Grid grid_;  // of no size until there is a colour frame
  int columns_ = 0;
  int rows_ = 0;
  std::vector<Spot> spots_;  // column by column
  int choice_ = kMix;
  int last_choice_ = kMix;
  float waited_s_ = 0;
  float vacant_s_ = 0;
};

}  // namespace harec
