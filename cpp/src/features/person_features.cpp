#include "features/person_features.hpp"

#include <algorithm>

namespace harec {

PersonFeatures::PersonFeatures(const std::vector<Block>& blocks, double shortest_step) {
  int width = 0;
  for (const Block& block : blocks) {
    const DescriptorSource source = find_descriptor(block.descriptor);
    auto shared = std::find_if(computations_.begin(), computations_.end(),
                               [&](const Computation& other) { return other.make == source.make; });
    if (shared == computations_.end()) {
      shared = computations_.insert(shared, {source.make, source.make(), width});
      width += shared->descriptor->size();
    }
    blocks_.push_back({block.summary, shared->offset + source.offset, source.size});
    longest_window_ = std::max(longest_window_, block.summary.seconds);
  }
  scratch_.resize(width);
  window_ = Window(width, static_cast<int>(longest_window_ / shortest_step) + 2);
}

void PersonFeatures::add(const Look& look) {
  if (look.elapsed <= 0) window_.clear();
  float* values = window_.add(look.elapsed);
  for (Computation& computation : computations_)
    computation.descriptor->describe(look, values + computation.offset);
}

void PersonFeatures::write(float* row) {
  for (const PlacedBlock& block : blocks_) {
    window_.summarise(block.summary, block.offset, block.size, scratch_.data(), row);
    row += block.size;
  }
}

}  // namespace harec
