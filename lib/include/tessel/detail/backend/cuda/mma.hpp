// NVIDIA's FP64 tensor-core instruction, mma.sync.
#pragma once

#include <tessel/detail/core/compiler.hpp>

namespace tessel::detail {

/// Whether this pass of the compiler knows the FP64 mma. Its results equal the ascending chain of fma on every device
/// tried, but the maker does not promise it, so `tessel doctor` tests it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool compiles_fp64_mma = true;
#else
inline constexpr bool compiles_fp64_mma = false;
#endif

/// A warp subtracts the product of 16 x 4 and 4 x 8 doubles. Each lane has two entries of l and one of u, and two sums
/// in the upper eight rows and two in the lower. It may be called only if compiles_fp64_mma.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes them
TESSEL_FUNCTION void subtract_mma_16x8x4([[maybe_unused]] double* upper, [[maybe_unused]] double* lower,
                                         [[maybe_unused]] const double* l, [[maybe_unused]] double u) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
               : "d"(l[0]), "d"(l[1]), "d"(-u));
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  TESSEL_UNROLL
  for (int i = 0; i < 2; ++i) {
    double* const sums = i == 0 ? upper : lower;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sums[0]), "+d"(sums[1])
                 : "d"(l[i]), "d"(-u));
  }
#endif
}

}  // namespace tessel::detail
