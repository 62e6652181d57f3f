// The portable sine and cosine. Results depend on the order of every step here for ever.
#pragma once

#include <tessel/detail/math/reduced_angle.hpp>
#include <tessel/detail/math/series.hpp>

namespace tessel::detail::math {

template <class Real>
struct SineAndCosine {
  Real sin;
  Real cos;
};

/// (sin(r) - r) / r^3, in powers of r^2.
struct SineSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return (k % 2 == 0 ? -1 : 1) / factorial(2 * k + 3); }
};

/// (cos(r) - 1 + r^2 / 2) / r^4, in powers of r^2.
struct CosineSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return (k % 2 == 0 ? 1 : -1) / factorial(2 * k + 4); }
};

struct alignas(16) CoefficientPair {
  double sin;
  double cos;
};

TESSEL_FUNCTION constexpr CoefficientPair coefficients(int k) {
  return {SineSeries::coefficient(k), CosineSeries::coefficient(k)};
}

/// A GPU takes two instructions to make each coefficient of a double, or one to load a pair of them. That pays unless
/// a loop can keep them in registers, as a fill's does.
TESSEL_FUNCTION SineAndCosine<double> series_from_table(Rounded<double> z) {
  constexpr int terms = 8;
  // nvcc would leave as zeros a table that a constructor fills.
  static constexpr CoefficientPair table[terms] = {coefficients(0), coefficients(1), coefficients(2), coefficients(3),
                                                   coefficients(4), coefficients(5), coefficients(6), coefficients(7)};
  u32 first = 0;
  optimisation_barrier(first);  // or the loads become constants again
  const CoefficientPair* const pairs = table + first;
  CoefficientPair sums = pairs[terms - 1];
  TESSEL_UNROLL
  for (int k = terms - 2; k >= 0; --k) {
    const CoefficientPair pair = pairs[k];
    sums = {(pair.sin + z * sums.sin).value, (pair.cos + z * sums.cos).value};
  }
  return {sums.sin, sums.cos};
}

template <bool FromTable, class Real>
TESSEL_FUNCTION SineAndCosine<Real> sum_both_series(Rounded<Real> z) {
  if constexpr (FromTable && sizeof(Real) == 8) {
    return series_from_table(z);
  } else {
    constexpr int terms = sizeof(Real) == 4 ? 4 : 8;
    return {sum_series<SineSeries, terms>(z).value, sum_series<CosineSeries, terms>(z).value};
  }
}

template <bool FromTable = false, class Real>
TESSEL_FUNCTION SineAndCosine<Real> sincos_of(const ReducedAngle<Real>& angle) {
  using Number = Rounded<Real>;
  const Number r = angle.head;
  const Number z = r * r;
  const Number rough_cos = exact_product_plus<Real>(z, -0.5, 1);
  const Number lost = exact_product_plus(z, -0.5, 1 - rough_cos);  // exact
  const SineAndCosine<Real> series = sum_both_series<FromTable>(z);
  const Number sine_rest = z * r * series.sin;
  const Number cosine_rest = z * z * series.cos;
  const Number sine = r + (sine_rest + angle.tail * rough_cos);
  const Number cosine = rough_cos + (lost + (cosine_rest - angle.tail * sine));

  // An odd quarter swaps the two. A mask does that, since a CPU would mispredict a branch.
  using Bits = BitsOf<Real>;
  const Bits swap =
      (bit_cast<Bits>(sine.value) ^ bit_cast<Bits>(cosine.value)) & (0 - static_cast<Bits>(angle.quarters & 1));
  return {negated_if((angle.quarters & 2) != 0, bit_cast<Real>(bit_cast<Bits>(sine.value) ^ swap)),
          negated_if(((angle.quarters + 1) & 2) != 0, bit_cast<Real>(bit_cast<Bits>(cosine.value) ^ swap))};
}

template <class Real>
TESSEL_FUNCTION SineAndCosine<Real> portable_sincos(Real x) {
  const auto size = bit_cast<Real>(magnitude_bits(x));
  const auto with_sign = [x](const ReducedAngle<Real>& angle) -> SineAndCosine<Real> {
    const SineAndCosine<Real> result = sincos_of<TESSEL_PTX_PASS != 0>(angle);
    return {negated_if(has_minus_sign(x), result.sin), result.cos};
  };
  if constexpr (sizeof(Real) == 4) {
    if (__builtin_expect(is_moderate_angle(magnitude_bits(x)), 1)) {
      return with_sign(reduced_moderate_angle(size));
    }
  } else if constexpr (TESSEL_DEVICE_PASS) {
    if (ReducedAngle<double> angle{}; __builtin_expect(reduce_by_fma(size, angle), 1)) {
      return with_sign(angle);
    }
  }
  if (!is_finite(x)) {
    return {not_a_number<Real>(), not_a_number<Real>()};
  }
  if (magnitude_bits(x) < RealFormat<Real>::implied_bit) {
    return {x, 1};  // the calling thread may flush a subnormal number to zero
  }
  return with_sign(size <= static_cast<Real>(0.785) ? ReducedAngle<Real>{0, size, 0} : reduced_angle(size));
}

}  // namespace tessel::detail::math
