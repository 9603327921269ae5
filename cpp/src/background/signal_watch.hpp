// Whether there is a picture at all, or the camera is dark or covered.
#pragma once

#include "imaging/plane.hpp"

namespace harec {

class SignalWatch {
 public:
  void reset() { *this = {}; }
  // False if the picture is black, or has lost nearly all the detail of the last one with a signal.
  bool update(const Grid& grid, const Bytes& luma);

 private:
  int usual_spread_ = 0;
};

}  // namespace harec
