// What the portable functions are built from. Each step is one correctly rounded + - * or /, so every space gets the
// same bits. None is an fma, which is a slow library call on a host that was not compiled for it.
#pragma once

#include <tessel/core/arithmetic.hpp>

namespace tessel::detail {

template <class Real>
struct RealFormat {
  static constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  static constexpr int bias = sizeof(Real) == 4 ? 127 : 1023;
  static constexpr BitsOf<Real> implied_bit = BitsOf<Real>{1} << fraction_bits;
};

/// For an exponent in the normal range.
template <class Real>
TESSEL_FUNCTION Real power_of_two(int exponent) {
  using Format = RealFormat<Real>;
  return bit_cast<Real>(static_cast<BitsOf<Real>>(exponent + Format::bias) << Format::fraction_bits);
}

/// -x if `negate`. It works on the bits, so that a zero's sign follows under any flags.
template <class Real>
TESSEL_FUNCTION Real negated_if(bool negate, Real x) {
  return bit_cast<Real>(bit_cast<BitsOf<Real>>(x) ^ (negate ? +FloatFormat<BitsOf<Real>>::sign : 0));
}

template <class Real>
TESSEL_FUNCTION Real infinite() {
  return bit_cast<Real>(BitsOf<Real>{FloatFormat<BitsOf<Real>>::infinity});
}

template <class Real>
TESSEL_FUNCTION Real not_a_number() {
  return bit_cast<Real>(FloatFormat<BitsOf<Real>>::infinity | RealFormat<Real>::implied_bit >> 1);
}

/// Exact up to 22.
TESSEL_FUNCTION constexpr double factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor) {
    product *= factor;
  }
  return product;
}

/// The sum over k in [First, Terms) of Series::coefficient(k) * x^(k - First), by Horner's rule.
template <class Series, int Terms, int First = 0, class Real>
TESSEL_FUNCTION Rounded<Real> sum_series([[maybe_unused]] Rounded<Real> x) {
  constexpr auto coefficient = static_cast<Real>(Series::coefficient(First));
  if constexpr (First + 1 == Terms) {
    return coefficient;
  } else {
    return coefficient + x * sum_series<Series, Terms, First + 1>(x);
  }
}

}  // namespace tessel::detail
