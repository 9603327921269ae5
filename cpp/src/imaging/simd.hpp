// Each hot loop is written once, as plain C++ that the compiler vectorises. On aarch64 that is NEON.
// On x86-64 a kernel is compiled twice and the loader picks the AVX2 copy where the CPU has it.
#pragma once

#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(HAREC_NO_DISPATCH)
#define HAREC_DISPATCH
#define HAREC_KERNEL __attribute__((target_clones("avx2", "default")))
#else
#define HAREC_KERNEL __attribute__((noinline))
#endif

namespace harec {

// By value, unlike std::min and std::max, whose references can keep a loop from vectorising.
inline float smaller(float a, float b) { return a < b ? a : b; }
inline float larger(float a, float b) { return a > b ? a : b; }

// The vector instructions that the kernels use on this CPU.
inline const char* vector_instructions() {
#if defined(__aarch64__)
  return "NEON";
#elif defined(HAREC_DISPATCH)
  return __builtin_cpu_supports("avx2") ? "AVX2" : "SSE2";
#elif defined(__x86_64__)
  return "SSE2";
#else
  return "none";
#endif
}

}  // namespace harec
