// Floating-point steps that a compiler's flags cannot change. Users compile these headers with their own flags, which
// may allow contraction, reassociation or reciprocals, so all arithmetic that defines a result is made of these.
#pragma once

#include <cmath>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// step(a, b), which under fast-math is neither merged with its neighbours nor shares a reciprocal with them.
template <class Real, class Step>
TESSEL_FUNCTION Real as_written(Real a, Real b, const Step& step) {
#if TESSEL_LOOSE_MATH && defined(TESSEL_FLOAT_REGISTER)
  asm("" : TESSEL_FLOAT_REGISTER(a), TESSEL_FLOAT_REGISTER(b));
  return opaque(step(a, b));
#elif TESSEL_LOOSE_MATH
  return opaque(step(opaque(a), opaque(b)));
#else
  return step(a, b);
#endif
}

template <class Real>
TESSEL_FUNCTION Real rounded_sum(Real a, Real b) {
  TESSEL_STRICT_MATH
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fadd_rn(a, b);  // the operator would be fused with a user's product
  } else {
    return __dadd_rn(a, b);
  }
#else
  return as_written(a, b, [](Real x, Real y) { return x + y; });
#endif
}

template <class Real>
TESSEL_FUNCTION Real rounded_difference(Real a, Real b) {
  TESSEL_STRICT_MATH
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fsub_rn(a, b);  // the operator would be fused with a user's product
  } else {
    return __dsub_rn(a, b);
  }
#else
  return as_written(a, b, [](Real x, Real y) { return x - y; });
#endif
}

/// a * b, rounded even if the result is then added to something.
template <class Real>
TESSEL_FUNCTION Real rounded_product(Real a, Real b) {
  TESSEL_STRICT_MATH
  static_assert(is_real<Real>, "tessel::rounded_product takes float or double");
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#elif defined(TESSEL_HAS_STRICT_FLAGS) && defined(TESSEL_VECTORISES_PRODUCTS)
  return a * b;
#else
  return opaque(as_written(a, b, [](Real x, Real y) { return x * y; }));
#endif
}

template <class Real>
TESSEL_FUNCTION Real rounded_quotient(Real a, Real b) {
  TESSEL_STRICT_MATH
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fdiv_rn(a, b);  // --use_fast_math makes the operator approximate
  } else {
    return a / b;
  }
#else
  return as_written(a, b, [](Real x, Real y) { return x / y; });
#endif
}

TESSEL_FUNCTION double rounded_root(double x) {
  TESSEL_STRICT_MATH
  return opaque(__builtin_sqrt(opaque(x)));
}

TESSEL_FUNCTION float rounded_root(float x) {
  TESSEL_STRICT_MATH
#if defined(__CUDA_ARCH__)
  return __fsqrt_rn(x);
#elif TESSEL_LOOSE_MATH && !TESSEL_DEVICE_PASS && !defined(__SYCL_DEVICE_ONLY__)
  // Clang would refine an estimate of a float's root. Rounding a double's root again gives the right bits.
  return opaque(static_cast<float>(rounded_root(static_cast<double>(x))));
#else
  return opaque(__builtin_sqrtf(opaque(x)));
#endif
}

#if defined(__x86_64__) && !defined(__FMA__) && TESSEL_HOST_PASS && !defined(TESSEL_HAS_STRICT_FLAGS)

/// The pointer hides the call from Clang, whose fast-math would split it in two, in version 14 despite the pragmas.
template <class Real>
__attribute__((noinline, cold)) Real fused_by_library(Real a, Real b, Real c) {
  Real (*const volatile from_library)(Real, Real, Real) = std::fma;
  return from_library(a, b, c);
}

/// a * b + c, rounded once. The user's flags promise no FMA instruction, and a call for each would take several times
/// as long, so the processor is asked. Volatile keeps the instruction behind that test.
template <class Real>
TESSEL_FUNCTION Real fused(Real a, Real b, Real c) {
  if (__builtin_expect(!__builtin_cpu_supports("fma"), 0)) {
    return fused_by_library(a, b, c);
  }
  if constexpr (sizeof(Real) == 4) {
    asm volatile("vfmadd231ss {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
  } else {
    asm volatile("vfmadd231sd {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
  }
  return c;
}

#else

/// a * b + c, rounded once.
template <class Real>
TESSEL_FUNCTION Real fused(Real a, Real b, Real c) {
  TESSEL_STRICT_MATH
  if constexpr (sizeof(Real) == 4) {
    return __builtin_fmaf(a, b, c);
  } else {
    return __builtin_fma(a, b, c);
  }
}

#endif

/// A number whose operators are the steps above, so that a formula is evaluated as it is written.
template <class Real>
struct Rounded {
  Real value;

  // NOLINTNEXTLINE(google-explicit-constructor,hicpp-explicit-conversions): formulas mix these with constants
  TESSEL_FUNCTION Rounded(Real x) : value(x) {}

  friend TESSEL_FUNCTION Rounded operator+(Rounded a, Rounded b) { return rounded_sum(a.value, b.value); }
  friend TESSEL_FUNCTION Rounded operator-(Rounded a, Rounded b) { return rounded_difference(a.value, b.value); }
  friend TESSEL_FUNCTION Rounded operator*(Rounded a, Rounded b) { return rounded_product(a.value, b.value); }
  friend TESSEL_FUNCTION Rounded operator/(Rounded a, Rounded b) { return rounded_quotient(a.value, b.value); }
};

/// a * b + c, where the product is exact, or too small to show in the sum. A GPU takes one step for it.
template <class Real>
TESSEL_FUNCTION Rounded<Real> exact_product_plus(Rounded<Real> a, std::common_type_t<Real> b, Rounded<Real> c) {
#if TESSEL_DEVICE_PASS
  return fused(a.value, b, c.value);
#else
  return a * b + c;
#endif
}

/// Whether low <= x <= high, which is false for NaN.
TESSEL_FUNCTION bool is_within(double x, double low, double high) {
  return !(assumes_finite_numbers && is_nan(x)) && x >= low && x <= high;
}

}  // namespace tessel::detail
