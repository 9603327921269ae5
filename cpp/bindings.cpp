#include <pybind11/pybind11.h>

#include "harec/simd.hpp"

PYBIND11_MODULE(_core, module) { module.def("vector_instructions", &harec::vector_instructions); }
