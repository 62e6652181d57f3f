// rounded_quotient and rounded_root for operands of moderate size. On NVIDIA's GPUs these are the usual steps, without
// the test for other operands, whose branch keeps the compiler from interleaving two calls.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>

namespace tessel::detail {

/// 1 / x, to 20 bits at least.
template <class Real>
TESSEL_FUNCTION Real rough_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  Real rough;
  if constexpr (sizeof(Real) == 4) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  }
  return rough;
#else
  return rounded_quotient(Real{1}, x);
#endif
}

TESSEL_FUNCTION double moderate_reciprocal(double x) {
#ifdef __CUDA_ARCH__
  // The low word tips the estimate the right way for a significand of all ones.
  const double rough = __hiloint2double(__double2hiint(rough_reciprocal(x)), __double2hiint(x) + 0x300402);
  const double error = fused(-x, rough, 1.0);
  const double estimate = fused(rough, fused(error, error, error), rough);
  return fused(estimate, fused(-x, estimate, 1.0), estimate);
#else
  return rounded_quotient(1.0, x);
#endif
}

/// `a` may also be +0.
template <class Real>
TESSEL_FUNCTION Real moderate_quotient(Real a, Real b) {
#ifdef __CUDA_ARCH__
  Real estimate = rough_reciprocal(b);
  if constexpr (sizeof(Real) == 8) {
    estimate = __hiloint2double(__double2hiint(estimate), 1);
    const double error = fused(-b, estimate, 1.0);
    estimate = fused(estimate, fused(error, error, error), estimate);
  }
  const Real reciprocal = fused(estimate, fused(-b, estimate, Real{1}), estimate);
  const Real quotient = rounded_product(a, reciprocal);
  return fused(reciprocal, fused(-b, quotient, a), quotient);
#else
  return rounded_quotient(a, b);
#endif
}

/// `x` may also be either zero.
template <class Real>
TESSEL_FUNCTION Real moderate_root(Real x) {
#ifdef __CUDA_ARCH__
  Real estimate;
  if constexpr (sizeof(Real) == 4) {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const double error = fused(x, -rounded_product(estimate, estimate), 1.0);
    estimate = fused(fused(error, 0.375, 0.5), rounded_product(estimate, error), estimate);
  }
  const Real root = rounded_product(x, estimate);
  const Real corrected = fused(fused(-root, root, x), rounded_product(estimate, Real{0.5}), root);
  return x == 0 ? x : corrected;
#else
  return rounded_root(x);
#endif
}

}  // namespace tessel::detail
