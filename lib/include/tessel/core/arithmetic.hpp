// Floating-point steps that a compiler's contraction flags cannot change.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail {

/// a * b + c, rounded once.
TESSEL_FUNCTION float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
TESSEL_FUNCTION double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

/// a * b, rounded even if the result is then added to something.
template <class Real>
TESSEL_FUNCTION Real rounded_product(Real a, Real b) {
  static_assert(is_real<Real>, "tessel::rounded_product takes float or double");
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == 4) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  // The empty statement hides where the value came from, and costs no instruction.
  Real product = a * b;
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(product));
#elif defined(__x86_64__)
  asm("" : "+x"(product));
#elif defined(__aarch64__)
  asm("" : "+w"(product));
#else
  asm("" : "+m"(product));
#endif
  return product;
#endif
}

}  // namespace tessel::detail
