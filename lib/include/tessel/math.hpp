// Arithmetic for users' kernels that must give the same bits on every space.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/math/atan2.hpp>
#include <tessel/detail/math/cbrt.hpp>
#include <tessel/detail/math/compiled.hpp>
#include <tessel/detail/math/erf.hpp>
#include <tessel/detail/math/table_exp.hpp>
#include <tessel/detail/math/table_log.hpp>
#include <tessel/version.hpp>
#include <type_traits>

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
    return detail::math::log_for_loops(x);
  } else {
    return x;
  }
}

/// e^x, with an error below 1 ulp. It overflows to infinity, and underflows gradually to zero.
template <class Real>
TESSEL_FUNCTION Real exp(Real x) {
  static_assert(detail::is_real<Real>, "tessel::exp takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::exp_for_loops(x);
  } else {
    return x;
  }
}

/// The logarithm to base 10, with an error below 1 ulp, and none at a power of ten. Special values are as for log.
template <class Real>
TESSEL_FUNCTION Real log10(Real x) {
  static_assert(detail::is_real<Real>, "tessel::log10 takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_log10(x);
  } else {
    return x;
  }
}

/// log(1 + x), with an error below 1 ulp however small x is. It is -infinity at -1, and NaN below.
template <class Real>
TESSEL_FUNCTION Real log1p(Real x) {
  static_assert(detail::is_real<Real>, "tessel::log1p takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_log1p(x);
  } else {
    return x;
  }
}

/// e^x - 1, with an error below 1 ulp however small x is.
template <class Real>
TESSEL_FUNCTION Real expm1(Real x) {
  static_assert(detail::is_real<Real>, "tessel::expm1 takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_expm1(x);
  } else {
    return x;
  }
}

/// x^y, with an error below 1 ulp, and none if Real can hold the power. It is 1 if y is 0 or x is 1, even if the other
/// is NaN. A finite x below zero gives NaN unless y is whole. The other special values are C's too.
template <class Real, class Same>
TESSEL_FUNCTION Real pow(Real x, [[maybe_unused]] Same y) {
  constexpr bool fits = detail::is_real<Real> && std::is_same_v<Real, Same>;
  static_assert(fits, "tessel::pow takes two floats or two doubles");
  if constexpr (fits) {
    return detail::math::pow_for_loops(x, y);
  } else {
    return x;
  }
}

/// The cube root, which has the sign of x, with an error below 1 ulp, and none if Real can hold the root.
template <class Real>
TESSEL_FUNCTION Real cbrt(Real x) {
  static_assert(detail::is_real<Real>, "tessel::cbrt takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_cbrt(x);
  } else {
    return x;
  }
}

/// The hyperbolic tangent, with an error below 1 ulp.
template <class Real>
TESSEL_FUNCTION Real tanh(Real x) {
  static_assert(detail::is_real<Real>, "tessel::tanh takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_tanh(x);
  } else {
    return x;
  }
}

/// The error function, with an error below 1 ulp.
template <class Real>
TESSEL_FUNCTION Real erf(Real x) {
  static_assert(detail::is_real<Real>, "tessel::erf takes float or double");
  if constexpr (detail::is_real<Real>) {
    return detail::math::portable_erf(x);
  } else {
    return x;
  }
}

/// The angle of the point (x, y), from -pi to pi and with the sign of y, with an error below 1 ulp. As in C, the sign
/// of a zero counts: atan2(0.0, -0.0) is pi.
template <class Real, class Same>
TESSEL_FUNCTION Real atan2(Real y, [[maybe_unused]] Same x) {
  constexpr bool fits = detail::is_real<Real> && std::is_same_v<Real, Same>;
  static_assert(fits, "tessel::atan2 takes two floats or two doubles");
  if constexpr (fits) {
    return detail::math::portable_atan2(y, x);
  } else {
    return y;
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
    const auto both = detail::math::sincos_for_loops(x);
    return {both.sin, both.cos};
  } else {
    return {x, x};
  }
}

}  // namespace tessel
