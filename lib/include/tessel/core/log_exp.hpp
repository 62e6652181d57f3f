// The portable logarithm and exponential. Results depend on the order of every step here for ever.
#pragma once

#include <tessel/core/series.hpp>

namespace tessel::detail {

/// log 2 in two parts. The first is short, so that its product with any exponent is exact.
template <class Real>
struct LogOfTwo {
  static constexpr Real head = static_cast<Real>(sizeof(Real) == 4 ? 0x1.62e4p-1 : 0x1.62e42feep-1);
  static constexpr Real tail = static_cast<Real>(sizeof(Real) == 4 ? 1.4286068203094173e-6 : 1.9082149292705877e-10);
};

/// (2 atanh(s) - 2 s) / s^3, in powers of s^2.
struct AtanhSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return 2.0 / (2 * k + 3); }
};

/// (exp(r) - 1 - r) / r^2.
struct ExpSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return 1 / factorial(k + 2); }
};

/// log(x * 2^scale), for a positive normal x.
template <class Real>
TESSEL_FUNCTION Real log_of_normal(Real x, int scale = 0) {
  using Format = RealFormat<Real>;
  using Bits = BitsOf<Real>;
  // x = 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const Bits root_of_half = bit_cast<Bits>(static_cast<Real>(0.70710678118654757));
  const Bits shifted = bit_cast<Bits>(x) + (bit_cast<Bits>(Real{1}) - root_of_half);
  const auto k = static_cast<Real>(static_cast<int>(shifted >> Format::fraction_bits) - Format::bias + scale);
  const Real f = bit_cast<Real>((shifted & (Format::implied_bit - 1)) + root_of_half) - 1;

  // log(1 + f) = 2 atanh(s). Written as f - f^2 / 2 + ..., the rounding of s touches only a small term.
  const Real s = f / (2 + f);
  const Real z = rounded_product(s, s);
  const Real rest = rounded_product(z, sum_series < AtanhSeries, sizeof(Real) == 4 ? 5 : 11 > (z));
  const Real half_square = rounded_product(rounded_product(f, f), Real{0.5});
  const Real small = rounded_product(s, half_square + rest) + rounded_product(k, LogOfTwo<Real>::tail);
  return rounded_product(k, LogOfTwo<Real>::head) + (f - (half_square - small));
}

template <class Real>
TESSEL_FUNCTION Real portable_log(Real x) {
  if (magnitude_bits(x) == 0) {
    return -infinite<Real>();
  }
  if (is_nan(x) || x < 0) {
    return not_a_number<Real>();
  }
  if (!is_finite(x)) {
    return x;
  }
  const int lift = magnitude_bits(x) < RealFormat<Real>::implied_bit ? 64 : 0;
  return log_of_normal(rounded_product(x, power_of_two<Real>(lift)), -lift);
}

template <class Real>
TESSEL_FUNCTION Real portable_exp(Real x) {
  if (is_nan(x)) {
    return not_a_number<Real>();
  }
  constexpr Real limit = sizeof(Real) == 4 ? 110 : 800;  // the result overflows or vanishes before this
  x = smaller(larger(x, -limit), limit);

  // x = k log 2 + r, with |r| at most half of log 2.
  const Real turns = rounded_product(x, static_cast<Real>(1.4426950408889634));
  const auto k = static_cast<int>(turns + (x < 0 ? Real{-0.5} : Real{0.5}));
  const Real head = x - rounded_product(static_cast<Real>(k), LogOfTwo<Real>::head);
  const Real tail = rounded_product(static_cast<Real>(k), LogOfTwo<Real>::tail);
  const Real r = head - tail;

  const Real rest = rounded_product(rounded_product(r, r), sum_series < ExpSeries, sizeof(Real) == 4 ? 7 : 13 > (r));
  const Real sum = 1 + head;
  const Real lost = (1 - sum) + head;  // exact
  const Real reduced = sum + (lost + (rest - tail));
  // In two steps, because 2^k may be out of range.
  return rounded_product(rounded_product(reduced, power_of_two<Real>(k / 2)), power_of_two<Real>(k - k / 2));
}

}  // namespace tessel::detail
