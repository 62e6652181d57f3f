// Relaxed atomics on 32- and 64-bit integers. Kokkos's own load and store are compare-and-swap loops on CUDA, which
// slows polling, and its add is three times slower than the native one when a warp hits one word of scratch.
#pragma once

#include <tessel/detail/core/bits.hpp>

// On HIP the plain builtins have system scope, and go past the GPU's caches.
#ifdef __HIP_DEVICE_COMPILE__
#define TESSEL_RELAXED(operation, ...) __hip_atomic_##operation(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#endif

namespace tessel::detail {

/// Returns the value before the addition. T is u32 or u64.
template <class T>
TESSEL_FUNCTION T add_relaxed(T* word, T amount) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  return atomicAdd(reinterpret_cast<Native*>(word), static_cast<Native>(amount));
#elif defined(__HIP_DEVICE_COMPILE__)
  return TESSEL_RELAXED(fetch_add, word, amount);
#else
  return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
#endif
}

/// add_relaxed to global memory, for which a GPU does not wait. A compiler would merge a plain one whose result is
/// unused with one in another branch whose result is not.
template <class T>
TESSEL_FUNCTION void add_unread_relaxed(T* word, T amount) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("red.global.add.u64 [%0], %1;" : : "l"(__cvta_generic_to_global(word)), "l"(amount));
  } else {
    asm volatile("red.global.add.u32 [%0], %1;" : : "l"(__cvta_generic_to_global(word)), "r"(amount));
  }
#else
  asm volatile("");
  add_relaxed(word, amount);
#endif
}

/// Stores `value`, and returns what the word held. T is u32 or u64.
template <class T>
TESSEL_FUNCTION T exchange_relaxed(T* word, std::common_type_t<T> value) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  return atomicExch(reinterpret_cast<Native*>(word), static_cast<Native>(value));
#elif defined(__HIP_DEVICE_COMPILE__)
  return TESSEL_RELAXED(exchange, word, value);
#else
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
#endif
}

/// Stores `value` if the word holds `expected`. Returns what it held.
// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it
TESSEL_FUNCTION u32 compare_exchange_relaxed(u32* word, u32 expected, u32 value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(word, expected, value);
#elif defined(__HIP_DEVICE_COMPILE__)
  TESSEL_RELAXED(compare_exchange_strong, word, &expected, value, __ATOMIC_RELAXED);
  return expected;
#else
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// T is u32 or u64.
template <class T>
TESSEL_FUNCTION void or_relaxed(T* word, std::common_type_t<T> bits) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  atomicOr(reinterpret_cast<Native*>(word), static_cast<Native>(bits));
#elif defined(__HIP_DEVICE_COMPILE__)
  TESSEL_RELAXED(fetch_or, word, bits);
#else
  __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

/// T is u32 or u64.
template <class T>
TESSEL_FUNCTION void max_relaxed(T* word, std::common_type_t<T> least) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  atomicMax(reinterpret_cast<Native*>(word), static_cast<Native>(least));
#elif defined(__HIP_DEVICE_COMPILE__)
  TESSEL_RELAXED(fetch_max, word, least);
#else
  T seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (seen < least && !__atomic_compare_exchange_n(word, &seen, least, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// Sees the stores of other teams. T has 32 or 64 bits.
template <class T>
TESSEL_FUNCTION T load_relaxed(const T* word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  T value;
  if constexpr (sizeof(T) == 8) {
    asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  }
  return value;
#elif defined(__CUDA_ARCH__)
  return *static_cast<const volatile T*>(word);
#elif defined(__HIP_DEVICE_COMPILE__)
  return TESSEL_RELAXED(load, word);
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

/// Sees the atomics of the caller's own team, and stays a read of scratch where the word lies there.
TESSEL_FUNCTION u32 load_relaxed_in_team(const u32* word) {
#if TESSEL_DEVICE_PASS
  return *static_cast<const volatile u32*>(word);
#else
  return load_relaxed(word);
#endif
}

/// As load_relaxed and then device_fence, but a GPU does not wait for its earlier stores.
TESSEL_FUNCTION u64 load_acquire(const u64* word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  u64 value;
  asm volatile("ld.acquire.gpu.b64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
#elif defined(__CUDA_ARCH__)
  const u64 value = load_relaxed(word);
  __threadfence();
  return value;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
#else
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#endif
}

template <class T>
TESSEL_FUNCTION void store_relaxed(T* word, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (sizeof(T) == 8) {
    asm volatile("st.relaxed.gpu.b64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.b32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
  }
#elif defined(__CUDA_ARCH__)
  *static_cast<volatile T*>(word) = value;
#elif defined(__HIP_DEVICE_COMPILE__)
  TESSEL_RELAXED(store, word, value);
#else
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
#endif
}

/// Orders the caller's earlier accesses before its later ones, for all teams. A flag needs one before it is raised, and
/// one after it is seen.
TESSEL_FUNCTION void device_fence() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" : : : "memory");  // __threadfence is sequentially consistent, and slower
#elif defined(__CUDA_ARCH__)
  __threadfence();
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
#else
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
#endif
}

}  // namespace tessel::detail

#undef TESSEL_RELAXED
