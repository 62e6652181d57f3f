// Runs plain loops with the processor's fused multiply-add, where the build does not assume one. Without it, each fused
// step is a call to the C library. The bits are the same either way.
#pragma once

namespace tessel::detail::simd {

#if defined(__x86_64__) && !defined(__FMA__)

template <class Body>
__attribute__((target("avx2,fma"), flatten)) void run_compiled_for_fma(const Body& body) {
  body();
}

template <class Body>
void with_fma(const Body& body) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_compiled_for_fma(body);
  } else {
    body();
  }
}

#else

template <class Body>
void with_fma(const Body& body) {
  body();
}

#endif

#if defined(__x86_64__) && !defined(__AVX512DQ__) && !defined(__clang__)

template <class Body>
__attribute__((target("avx512dq,avx512vl,avx512bw,fma,prefer-vector-width=512"), flatten)) void run_compiled_for_masks(
    const Body& body) {
  body();
}

/// Whether with_widest_vectors has AVX-512.
inline bool has_masks() {
  return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}

/// Whether it also multiplies 64-bit numbers quickly. On Sapphire Rapids, a permutation by such products takes four
/// times as long as by tables.
inline bool has_quick_products() { return has_masks() && __builtin_cpu_is("amd"); }

/// For loops that compare and select 64-bit numbers, which AVX-512 does in a third of the steps.
template <class Body>
void with_widest_vectors(const Body& body) {
  if (has_masks()) {
    run_compiled_for_masks(body);
  } else {
    with_fma(body);
  }
}

#else

inline bool has_quick_products() { return false; }

template <class Body>
void with_widest_vectors(const Body& body) {
  with_fma(body);
}

#endif

}  // namespace tessel::detail::simd
