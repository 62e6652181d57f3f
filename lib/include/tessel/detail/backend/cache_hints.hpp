// A store for output that another team will complete.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Stores to global memory, asking the last-level cache to keep the line. When neighbouring teams each write part of a
/// line, it then goes to memory once and whole.
template <class T>
TESSEL_FUNCTION void store_and_keep(T* to, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u64 policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  if constexpr (sizeof(T) == 8) {
    asm volatile("st.global.L2::cache_hint.b64 [%0], %1, %2;" : : "l"(to), "l"(value), "l"(policy));
  } else if constexpr (sizeof(T) == 4) {
    asm volatile("st.global.L2::cache_hint.b32 [%0], %1, %2;" : : "l"(to), "r"(value), "l"(policy));
  } else {
    *to = value;
  }
#else
  *to = value;
#endif
}

}  // namespace tessel::detail
