// The portable logarithm and exponential. Results depend on the order of every step here for ever.
#pragma once

#include <tessel/detail/backend/moderate_steps.hpp>
#include <tessel/detail/math/series.hpp>

namespace tessel::detail::math {

/// log 2 in two parts. The first is short, so that its product with any exponent is exact.
template <class Real>
struct LogOfTwo {
  static constexpr Real head = static_cast<Real>(sizeof(Real) == 4 ? 0x1.62e4p-1 : 0x1.62e42feep-1);
  static constexpr Real tail = static_cast<Real>(sizeof(Real) == 4 ? 1.4286068203094173e-6 : 1.9082149292705877e-10);
  static constexpr Real reciprocal = static_cast<Real>(1.4426950408889634);
  /// Its logarithm is minus half of it.
  static constexpr Real root_of_half = static_cast<Real>(0.70710678118654757);
};

/// (2 atanh(s) - 2 s) / s^3, in powers of s^2.
struct AtanhSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return 2.0 / (2 * k + 3); }
};

/// (exp(r) - 1 - r) / r^2.
struct ExpSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return 1 / factorial(k + 2); }
};

// The next two take a Rounded, or a CPU's vector of them (lib/src/math/log_exp.cpp).

/// log(2^k (1 + f)), for 1 + f between the square roots of 1/2 and 2, and s = f / (2 + f).
template <template <class> class Number, class Real>
TESSEL_FUNCTION Number<Real> reduced_log(const Number<Real>& k, const Number<Real>& f, const Number<Real>& s) {
  // log(1 + f) = 2 atanh(s). Written as f - f^2 / 2 + ..., the rounding of s touches only a small term.
  constexpr int terms = sizeof(Real) == 4 ? 5 : 11;
  const Number<Real> z = s * s;
  const Number<Real> rest = z * sum_series<AtanhSeries, terms>(z);
  const Number<Real> square = f * f;
  const Number<Real> small = s * exact_product_plus(square, 0.5, rest) + k * LogOfTwo<Real>::tail;
  const Number<Real> less_half_square = exact_product_plus(square, -0.5, small);
  return exact_product_plus(k, LogOfTwo<Real>::head, f + less_half_square);
}

/// e^x / 2^k, where x = k log 2 + r, and |r| is at most half of log 2.
template <template <class> class Number, class Real>
TESSEL_FUNCTION Number<Real> reduced_exp(const Number<Real>& x, const Number<Real>& k) {
  const Number<Real> head = x - k * LogOfTwo<Real>::head;
  const Number<Real> tail = k * LogOfTwo<Real>::tail;
  const Number<Real> r = head - tail;

  constexpr int terms = sizeof(Real) == 4 ? 7 : 13;
  const Number<Real> rest = r * r * sum_series<ExpSeries, terms>(r);
  const Number<Real> sum = 1 + head;
  const Number<Real> lost = (1 - sum) + head;  // exact
  return sum + (lost + (rest - tail));
}

/// log(x * 2^scale), for a positive normal x.
template <class Real>
TESSEL_FUNCTION Real log_of_normal(Real x, int scale = 0) {
  using Format = RealFormat<Real>;
  using Bits = BitsOf<Real>;
  using Number = Rounded<Real>;
  const Bits root_of_half = bit_cast<Bits>(Real{LogOfTwo<Real>::root_of_half});
  const Bits shifted = bit_cast<Bits>(x) + (bit_cast<Bits>(Real{1}) - root_of_half);
  const Number k = static_cast<Real>(static_cast<int>(shifted >> Format::fraction_bits) - Format::bias + scale);
  const Number f = Number(bit_cast<Real>((shifted & (Format::implied_bit - 1)) + root_of_half)) - 1;
  return reduced_log(k, f, Number(moderate_quotient(f.value, (2 + f).value))).value;
}

// These two take and make subnormal numbers as integers, since the calling thread may flush them to zero.

template <class Real>
TESSEL_FUNCTION Real portable_log(Real x) {
  using Format = RealFormat<Real>;
  const BitsOf<Real> bits = magnitude_bits(x);
  int scale = 0;
  if (__builtin_expect(has_minus_sign(x) || !is_finite(x) || bits < Format::implied_bit, 0)) {
    if (bits == 0) {
      return -infinite<Real>();
    }
    if (is_nan(x) || has_minus_sign(x)) {
      return not_a_number<Real>();
    }
    if (!is_finite(x)) {
      return x;
    }
    x = static_cast<Real>(static_cast<std::make_signed_t<BitsOf<Real>>>(bits));
    scale = 1 - Format::bias - Format::fraction_bits;
  }
  return log_of_normal(x, scale);
}

/// x * 2^k, rounded once, for x near 1 and a k that may be out of range.
template <class Real>
TESSEL_FUNCTION Real times_power_of_two(Rounded<Real> x, int k) {
  constexpr int least_exponent = 1 - RealFormat<Real>::bias;
  if (k <= least_exponent) {
    // In units of the least normal number. Adding 1 rounds it to the subnormals' spacing.
    if (const Rounded<Real> units = x * power_of_two<Real>(k - least_exponent); units.value < 1) {
      return bit_cast<Real>(bit_cast<BitsOf<Real>>((1 + units).value) - bit_cast<BitsOf<Real>>(Real{1}));
    }
  }
  return (x * power_of_two<Real>(k / 2) * power_of_two<Real>(k - k / 2)).value;
}

/// e^x / 2^k, for an x of at most 800.
template <class Real>
TESSEL_FUNCTION Rounded<Real> scaled_exp(Real x, int& k) {
  using Number = Rounded<Real>;
  const Number turns = Number(x) * LogOfTwo<Real>::reciprocal;
  k = static_cast<int>((turns + negated_if(has_minus_sign(x), Real{0.5})).value);
  return reduced_exp(Number(x), Number(static_cast<Real>(k)));
}

/// e^x is a normal number for a smaller |x|.
template <class Real>
inline constexpr int normal_exp_limit = sizeof(Real) == 4 ? 80 : 700;

template <class Real>
TESSEL_FUNCTION Real portable_exp(Real x) {
  constexpr Real normal_limit = normal_exp_limit<Real>;
  constexpr Real limit = sizeof(Real) == 4 ? 110 : 800;  // the result overflows or vanishes before this
  int k = 0;
  if (__builtin_expect(magnitude_bits(x) < magnitude_bits(normal_limit), 1)) {
    const Rounded<Real> near_one = scaled_exp(x, k);
    return (near_one * power_of_two<Real>(k)).value;
  }
  if (is_nan(x)) {
    return not_a_number<Real>();
  }
  const Rounded<Real> near_one = scaled_exp(min(max(x, -limit), limit), k);
  return times_power_of_two(near_one, k);
}

}  // namespace tessel::detail::math
