// The private module harec_export._raycast, which draws the clips that the built-in model learns from.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <stdexcept>

#include "shadows.hpp"
#include "surfaces.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace {

using Floats = py::array_t<float, py::array::c_style>;

void require(bool holds) {
  if (!holds) throw std::invalid_argument("an array has the wrong shape");
}

// `dimensions` is 1 for a single record, and 2 for rows of them.
template <typename Record>
const Record* records(const Floats& values, int dimensions) {
  require(values.ndim() == dimensions && values.shape(dimensions - 1) * sizeof(float) == sizeof(Record));
  return reinterpret_cast<const Record*>(values.data());
}

py::array_t<int> draw(const Floats& solids, const Floats& camera, const Floats& lamp, const Floats& textures,
                      Floats levels, Floats depth) {
  const auto* rows = records<raycast::Solid>(solids, 2);
  require(textures.ndim() == 3 && textures.shape(0) > 0 && textures.shape(1) == raycast::kTextureSide &&
          textures.shape(2) == raycast::kTextureSide);
  require(levels.ndim() == 2 && depth.size() == levels.size());
  py::array_t<int> coverage({solids.shape(0), py::ssize_t{sizeof(raycast::Coverage) / sizeof(int)}});
  raycast::draw(rows, static_cast<int>(solids.shape(0)), *records<raycast::Camera>(camera, 1),
                *records<raycast::Lamp>(lamp, 1), {textures.data(), static_cast<int>(textures.shape(0))},
                {levels.mutable_data(), depth.mutable_data(), static_cast<int>(levels.shape(1)),
                 static_cast<int>(levels.shape(0))},
                reinterpret_cast<raycast::Coverage*>(coverage.mutable_data()));
  return coverage;
}

Floats shade(const Floats& solids, const Floats& lamp, const Floats& points) {
  const auto* rows = records<raycast::Solid>(solids, 2);
  require(points.ndim() == 3 && points.shape(0) == 3);
  Floats light({points.shape(1), points.shape(2)});
  raycast::shade(rows, static_cast<int>(solids.shape(0)), *records<raycast::Lamp>(lamp, 1), points.data(),
                 static_cast<int>(light.size()), light.mutable_data());
  return light;
}

}  // namespace

PYBIND11_MODULE(_raycast, module) {
  module.attr("TEXTURE_SIDE") = raycast::kTextureSide;
  module.def("draw", &draw, "solids"_a, "camera"_a, "lamp"_a, "textures"_a, "levels"_a.noconvert(),
             "depth"_a.noconvert());
  module.def("shade", &shade, "solids"_a, "lamp"_a, "points"_a);
}
