// One person's recent looks, and statistics over them. A look counts for the time since the one before
// it, so the statistics do not depend on the frame rate.
#pragma once

#include <vector>

#include "harec/settings.hpp"

namespace harec {

class Window {
 public:
  // Holds the last `capacity` looks of `width` values each.
  Window(int width, int capacity);

  void clear();
  // Room for a look that comes `elapsed` seconds after the last.
  float* add(double elapsed);
  // The seconds from the first look to the last.
  double age() const { return age_; }
  // Summarises `count` values of each look, from `offset`. Needs age() > 0; `scratch` has room for `count`.
  void summarise(const Summary& summary, int offset, int count, float* scratch, float* out) const;

 private:
  template <typename Visit>
  void for_each_look(const Summary& summary, Visit visit) const;

  int width_;
  int capacity_;
  int newest_ = 0;
  int held_ = 0;
  double age_ = 0;
  std::vector<float> looks_;
  std::vector<double> durations_;
};

}  // namespace harec
