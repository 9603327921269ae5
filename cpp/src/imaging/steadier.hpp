// Measures how far a trembling camera has moved the picture, from one landmark in each tile of the frame.
// A camera that holds still is recognised from three landmarks, and its shift is exactly 0.
#pragma once

#include <array>
#include <optional>

#include "imaging/landmark.hpp"

namespace harec {

class Steadier {
 public:
  void reset() { width_ = 0; }
  // Where the picture is, from where it rests. A new size starts afresh.
  Shift update(const ImageView& frame, float elapsed);

 private:
  static constexpr int kColumns = 6;
  static constexpr int kRows = 4;
  static constexpr int kTiles = kColumns * kRows;

  struct Tile {
    Landmark landmark;
    float unseen_s = 0;  // since its landmark was taken or last fitted
  };

  void choose_landmark(const ImageView& frame, int tile, const Shift& shift);
  void choose_all(const ImageView& frame, const Shift& shift);
  void replace_a_lost_landmark(const ImageView& frame);
  bool holds_still(const ImageView& frame);
  std::optional<Shift> align(const ImageView& frame, Shift shift);
  std::optional<Shift> locate(const ImageView& frame);
  void follow(const ImageView& frame, float elapsed);

  std::array<Tile, kTiles> tiles_;
  int width_ = 0;
  int height_ = 0;
  int turn_ = 0;  // the tile that holds_still() asked last
  // Both are measured from the landmarks' own places.
  Shift position_;
  Shift rest_;
  bool gentle_ = true;   // the last move was small
  float shaking_s_ = 0;  // counts down after a tremor
  float baffled_s_ = 0;  // counts down after a search that found nothing
};

}  // namespace harec
