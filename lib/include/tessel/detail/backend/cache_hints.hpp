// Hints about the memory of an NVIDIA GPU. Elsewhere there are none.
#pragma once

#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail {

template <class T>
inline constexpr int per_cache_line = max<int>(1, 128 / sizeof(T));

TESSEL_FUNCTION void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
#endif
}

/// In a function that is not inlined, this saves asking at each access which memory an address is in.
TESSEL_FUNCTION void assume_in_scratch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(address));
#endif
}

/// The team has `count` elements from `first` on brought to the cache, and does not wait. It does nothing if they have
/// gaps, or pass `end`. On an H100 it pays while a tenth of the cache is on its way; with half, it loses.
template <class Team, class T>
TESSEL_FUNCTION void prefetch(const Team& team, Strided<const T> array, i64 first, int count, i64 end) {
  if (array.stride == 1 && first + count <= end) {
    for (int i = team.rank() * per_cache_line<T>; i < count; i += Team::threads * per_cache_line<T>) {
      prefetch_line(array.data + first + i);
    }
  }
}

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
