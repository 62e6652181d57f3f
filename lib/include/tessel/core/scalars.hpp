// The arithmetic of the linear solvers, for real and complex numbers. It fixes the complex product and quotient, which
// compilers and libraries round in different ways. A complex type is one with real(), imag() and a constructor from
// both.
#pragma once

#include <tessel/core/arithmetic.hpp>

namespace tessel::detail {

template <class T, class = void>
struct Parts {
  using Real = T;
};
template <class T>
struct Parts<T, std::void_t<typename T::value_type>> {
  using Real = typename T::value_type;
};
template <class T>
using RealOf = typename Parts<T>::Real;

template <class T>
TESSEL_FUNCTION T plus(const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return rounded_sum(a, b);
  } else {
    return T(rounded_sum(a.real(), b.real()), rounded_sum(a.imag(), b.imag()));
  }
}

/// c - l u. Each part of a complex result takes the term with l's real part first.
template <class T>
TESSEL_FUNCTION T minus_product(const T& c, const T& l, const T& u) {
  TESSEL_STRICT_MATH
  if constexpr (is_real<T>) {
    return fused(-l, u, c);
  } else {
    return T(fused(l.imag(), u.imag(), fused(-l.real(), u.real(), c.real())),
             fused(-l.imag(), u.real(), fused(-l.real(), u.imag(), c.imag())));
  }
}

/// a / b. Complex numbers follow Smith's rule, which forms no square that could overflow or vanish.
template <class T>
TESSEL_FUNCTION T quotient(const T& a, const T& b) {
  TESSEL_STRICT_MATH
  if constexpr (is_real<T>) {
    return rounded_quotient(a, b);
  } else {
    const bool flat = magnitude_bits(b.real()) >= magnitude_bits(b.imag());
    const auto major = flat ? b.real() : b.imag();
    const auto minor = flat ? b.imag() : b.real();
    const auto ratio = rounded_quotient(minor, major);
    const auto scale = fused(minor, ratio, major);
    const auto re = flat ? fused(a.imag(), ratio, a.real()) : fused(a.real(), ratio, a.imag());
    const auto im = flat ? fused(-a.real(), ratio, a.imag()) : fused(a.imag(), ratio, -a.real());
    return T(rounded_quotient(re, scale), rounded_quotient(im, scale));
  }
}

template <class T>
TESSEL_FUNCTION T conjugate(const T& x) {
  if constexpr (is_real<T>) {
    return x;
  } else {
    return T(x.real(), -x.imag());
  }
}

/// |x| in double precision. No square is formed that could overflow or vanish.
template <class T>
TESSEL_FUNCTION double modulus(const T& x) {
  if constexpr (is_real<T>) {
    return bit_cast<T>(magnitude_bits(x));
  } else {
    const u64 re = magnitude_bits<double>(x.real());
    const u64 im = magnitude_bits<double>(x.imag());
    const auto major = bit_cast<double>(larger(re, im));
    if (smaller(re, im) == 0 || !is_finite(major)) {
      return major;
    }
    const Rounded<double> ratio = rounded_quotient(bit_cast<double>(smaller(re, im)), major);
    return rounded_product(major, rounded_root((ratio * ratio + 1.0).value));
  }
}

/// A pivot is the first entry for which this is largest. All NaNs tie, because their payloads differ between devices.
template <class T>
TESSEL_FUNCTION BitsOf<RealOf<T>> pivot_merit(const T& x) {
  using Real = RealOf<T>;
  if constexpr (is_real<T>) {
    return smaller<BitsOf<T>>(magnitude_bits(x), FloatFormat<BitsOf<T>>::infinity + 1);
  } else {
    return pivot_merit(rounded_sum(bit_cast<Real>(magnitude_bits(x.real())), bit_cast<Real>(magnitude_bits(x.imag()))));
  }
}

template <class T>
TESSEL_FUNCTION bool is_zero(const T& x) {
  if constexpr (is_real<T>) {
    return magnitude_bits(x) == 0;
  } else {
    return is_zero(x.real()) && is_zero(x.imag());
  }
}

template <class T>
TESSEL_FUNCTION bool all_finite(const T& x) {
  if constexpr (is_real<T>) {
    return is_finite(x);
  } else {
    return is_finite(x.real()) && is_finite(x.imag());
  }
}

}  // namespace tessel::detail
