# The core's own tests. All but the kernels' see only its public headers. `.ci/sanitize` builds and runs them.
cmake_minimum_required(VERSION 3.18...4.0)
project(harec_native_tests LANGUAGES CXX)

option(HAREC_FUZZ "Build the libFuzzer target instead of the tests; needs Clang" OFF)

add_subdirectory(../.. core)

if(HAREC_FUZZ)
  add_executable(fuzz fuzz_pipeline.cpp)
  target_link_libraries(fuzz PRIVATE harec::core -fsanitize=fuzzer)
  return()
endif()

enable_testing()
add_executable(kernels kernels.cpp)
target_include_directories(kernels PRIVATE ../../cpp/src)
add_executable(allocation allocation.cpp)
add_executable(random_streams random_streams.cpp fuzz_pipeline.cpp)
foreach(test kernels allocation random_streams)
  target_link_libraries(${test} PRIVATE harec::core)
  add_test(NAME ${test} COMMAND ${test})
endforeach()

# Sanitizers stop loops from being vectorised, so the kernels are also tested as they ship.
set(kernel_sources imaging/blobs imaging/landmark imaging/morphology imaging/patch imaging/runs
  imaging/steadier imaging/working_image
  background/background background/cast_shadows background/foreground background/lighting tracking/body_shape
  tracking/matching tracking/parts tracking/silhouettes)
list(TRANSFORM kernel_sources REPLACE ".+" "../../cpp/src/\\0.cpp")
add_executable(vectorised_kernels kernels.cpp ${kernel_sources})
target_include_directories(vectorised_kernels PRIVATE ../../cpp/include ../../cpp/src)
target_compile_features(vectorised_kernels PRIVATE cxx_std_17)
target_compile_options(vectorised_kernels PRIVATE -O3 -fno-sanitize=all)
add_test(NAME vectorised_kernels COMMAND vectorised_kernels)
