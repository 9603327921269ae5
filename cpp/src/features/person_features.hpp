// One person's state: their descriptors and recent looks, from which a feature row is made.
#pragma once

#include <memory>
#include <vector>

#include "features/descriptor.hpp"
#include "features/window.hpp"

namespace harec {

class PersonFeatures {
 public:
  // Looks will come at least `shortest_step` seconds apart.
  PersonFeatures(const std::vector<Block>& blocks, double shortest_step);

  // A look with `elapsed` 0 begins a new history.
  void add(const Look& look);
  double longest_window() const { return longest_window_; }
  double age() const { return window_.age(); }
  // Writes all the blocks, one after another. Needs age() > 0.
  void write(float* row);

 private:
  struct Computation {
    std::unique_ptr<Descriptor> (*make)();
    std::unique_ptr<Descriptor> descriptor;
    int offset;  // in a look
  };
  struct PlacedBlock {
    Summary summary;
    int offset;  // in a look
    int size;
  };

  std::vector<Computation> computations_;
  std::vector<PlacedBlock> blocks_;
  std::vector<float> scratch_;
  Window window_{0, 0};
  double longest_window_ = 0;
};

}  // namespace harec
