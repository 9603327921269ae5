cmake_minimum_required(VERSION 3.18...4.0)
project(harec LANGUAGES CXX)

option(HAREC_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

file(GLOB_RECURSE harec_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(harec_core STATIC ${harec_sources})
add_library(harec::core ALIAS harec_core)
target_include_directories(harec_core PUBLIC cpp/include PRIVATE cpp/src)
target_compile_features(harec_core PUBLIC cxx_std_17)
set_target_properties(harec_core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
# Without fused multiply-add, Arm and x86 round alike. The two math flags let loops with sqrt and
# selects vectorise and change no result.
set(harec_options -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math
  $<$<BOOL:${HAREC_WARNINGS_AS_ERRORS}>:-Werror>)
target_compile_options(harec_core PRIVATE ${harec_options})

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS cpp/python/bindings.cpp)
  target_include_directories(_core PRIVATE cpp/src)  # It also exposes single descriptors.
  target_link_libraries(_core PRIVATE harec::core)
  install(TARGETS _core DESTINATION harec_edge)

  pybind11_add_module(_raycast NO_EXTRAS cpp/raycast/bindings.cpp cpp/raycast/shadows.cpp
    cpp/raycast/surfaces.cpp)
  target_include_directories(_raycast PRIVATE cpp/src)
  target_compile_features(_raycast PRIVATE cxx_std_17)
  target_compile_options(_raycast PRIVATE ${harec_options})
  install(TARGETS _raycast DESTINATION harec_export)
endif()
