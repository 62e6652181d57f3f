// Vectors of 32 bytes, which GCC and Clang split where the processor has none so wide. They need no alignment.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::simd {

inline constexpr int width = 4;
using Reals = double __attribute__((vector_size(8 * width), aligned(8)));
using Words = u64 __attribute__((vector_size(8 * width), aligned(8)));
using Halves = int __attribute__((vector_size(8 * width), aligned(8)));

}  // namespace tessel::detail::simd
