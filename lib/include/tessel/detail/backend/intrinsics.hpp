// Integer instructions that each backend spells in its own way.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

template <class Mask>
TESSEL_FUNCTION int popcount(Mask mask) {
#ifdef __CUDA_ARCH__
  return sizeof(Mask) <= 4 ? __popc(static_cast<u32>(mask)) : __popcll(mask);
#else
  return __builtin_popcountll(mask);
#endif
}

/// For a word that is not zero.
TESSEL_FUNCTION int leading_zeros(u64 word) {
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<long long>(word));
#else
  return __builtin_clzll(word);
#endif
}

/// For a mask that is not zero.
template <class Mask>
TESSEL_FUNCTION int trailing_zeros(Mask mask) {
#ifdef __CUDA_ARCH__
  return (sizeof(Mask) <= 4 ? __ffs(static_cast<int>(mask)) : __ffsll(static_cast<long long>(mask))) - 1;
#else
  return __builtin_ctzll(mask);
#endif
}

/// Byte `index` of `word`, counted from the least significant.
template <class Bits>
TESSEL_FUNCTION u32 byte_of(Bits word, int index) {
#ifdef __CUDA_ARCH__
  // One permute instruction, where a shift by a run-time amount and a mask would be two.
  if constexpr (sizeof(Bits) <= 4) {
    return __byte_perm(word, 0, 0x4440 | index);
  } else {
    return __byte_perm(static_cast<u32>(word), static_cast<u32>(word >> 32), index) & 0xff;
  }
#else
  return static_cast<u32>(word >> (8 * index)) & 0xff;
#endif
}

/// Makes a GPU compiler redo what it derived from `word`, rather than keep those results in registers.
template <class Word>
TESSEL_FUNCTION void optimisation_barrier([[maybe_unused]] Word& word) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Word) == 8) {
    asm volatile("" : "+l"(word));
  } else if constexpr (sizeof(Word) == 4) {
    asm volatile("" : "+r"(word));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (sizeof(Word) >= 4 && !std::is_pointer_v<Word>) {  // a pointer would lose its address space
    asm volatile("" : "+v"(word));
  }
#endif
}

/// Has a number computed by here. A compiler for AMD's GPUs would otherwise read many steps' operands first, and spill
/// them.
template <class T>
TESSEL_FUNCTION void compute_now([[maybe_unused]] T& number) {
#if defined(__HIP_DEVICE_COMPILE__)
  if constexpr (std::is_floating_point_v<T>) {
    asm volatile("" : "+v"(number));
  } else {
    auto re = number.real();
    auto im = number.imag();
    asm volatile("" : "+v"(re), "+v"(im));
    number = T(re, im);
  }
#endif
}

/// Leaves a GPU's memory system to others for a third of a microsecond, between two polls.
TESSEL_FUNCTION void doze() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  __nanosleep(300);
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_s_sleep(4);
#endif
}

/// A GPU's clock cycles, modulo 2^32. For speed alone, or to do something now and then: no result may depend on it.
TESSEL_FUNCTION u32 device_ticks() {
#if defined(__CUDA_ARCH__)
  u32 ticks;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(ticks));
  return ticks;
#elif TESSEL_DEVICE_PASS
  return static_cast<u32>(__builtin_readcyclecounter());
#else
  return 0;
#endif
}

struct WideProduct {
  u32 low;
  u32 high;
};

TESSEL_FUNCTION WideProduct multiply_wide(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  return {a * b, __umulhi(a, b)};  // still one instruction; to the half of a 64-bit product, nvcc would add a zero
#else
  const u64 product = u64{a} * b;
  return {static_cast<u32>(product), static_cast<u32>(product >> 32)};
#endif
}

/// The upper half of the 128-bit product.
TESSEL_FUNCTION u64 multiply_high(u64 a, u64 b) {
#if defined(__CUDA_ARCH__)
  return __umul64hi(a, b);
#elif defined(__SYCL_DEVICE_ONLY__)
  constexpr u64 half = 0xffffffff;  // SPIR-V has no wider integer
  const u64 inner = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  return (a >> 32) * (b >> 32) + (inner >> 32) + (((a & half) * (b >> 32) + (inner & half)) >> 32);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

}  // namespace tessel::detail
