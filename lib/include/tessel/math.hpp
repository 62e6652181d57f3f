// Arithmetic for users' kernels that must give the same bits on every space.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/sincos.hpp>
#include <tessel/version.hpp>

namespace tessel {

/// a * b for float or double, rounded even if it is then added to something. Compilers otherwise fuse the two steps on
/// some targets and not on others. Where the fused result is wanted, write fma.
template <class Real>
TESSEL_FUNCTION Real rounded_product(Real a, Real b) {
  return detail::rounded_product(a, b);
}

/// The natural logarithm, with an error below 1 ulp. It is -infinity at either zero, and NaN below zero.
template <class Real>
TESSEL_FUNCTION Real log(Real x) {
  static_assert(detail::is_real<Real>, "tessel::log takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_log(x);
  } else {
    return x;
  }
}

/// e^x, with an error below 1 ulp. It overflows to infinity, and underflows gradually to zero.
template <class Real>
TESSEL_FUNCTION Real exp(Real x) {
  static_assert(detail::is_real<Real>, "tessel::exp takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_exp(x);
  } else {
    return x;
  }
}

template <class Real>
struct SinCos {
  Real sin;
  Real cos;
};

/// The `sin` and `cos` of x radians, each with an error below 1 ulp however large x is. Both are NaN at infinity.
template <class Real>
TESSEL_FUNCTION SinCos<Real> sincos(Real x) {
  static_assert(detail::is_real<Real>, "tessel::sincos takes float or double");
  if constexpr (detail::is_real<Real>) {
    const auto both = detail::math::portable_sincos(x);
    return {both.sin, both.cos};
  } else {
    return {x, x};
  }
}

}  // namespace tessel
