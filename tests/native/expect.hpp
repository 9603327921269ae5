#pragma once

#include <cstdio>
#include <cstdlib>

// Aborts, so that libFuzzer keeps the input and a sanitizer prints the stack.
#define EXPECT(condition)                                                           \
  do {                                                                              \
    if (!(condition)) {                                                             \
      std::fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
      std::abort();                                                                 \
    }                                                                               \
  } while (false)
