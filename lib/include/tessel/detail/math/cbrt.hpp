// The cube root: an estimate t, times the binomial series of (1 - e)^(-1/3), where e = 1 - t^3 / x. Results depend on
// every step here for ever.
#pragma once

#include <tessel/detail/math/tables.hpp>
#include <tessel/detail/math/widths.hpp>

namespace tessel::detail::math {

/// ((1 - e)^(-1/3) - 1) / e.
struct CbrtSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    double product = 1;
    for (int j = 0; j <= k; ++j) {
      product = product * (3 * j + 1) / (3 * j + 3);
    }
    return product;
  }
};

TESSEL_FUNCTION double cbrt_of_power_of_two(u32 exponent) {
  static constexpr double roots[] = {1, 1.2599210498948732, 1.5874010519681996};
  return roots[exponent];
}

template <class Real>
TESSEL_FUNCTION Real portable_cbrt(Real x) {
  const BitsOf<Real> size = magnitude_bits(x);
  if (!is_positive_and_finite(size)) {
    return x;
  }
  // |x| = 8^(thirds - offset) cube, with a cube from 1 to 8.
  constexpr int offset = 400;
  const Scaled parts = normalised(widened<Real>(size));
  const auto exponent = static_cast<u32>(parts.exponent + 3 * offset);
  const u32 thirds = exponent / 3;
  const u32 left = exponent - 3 * thirds;
  const Double cube = parts.value * power_of_two<double>(static_cast<int>(left));

  // With 17 bits, its cube is exact.
  const Double estimate =
      shortened<17>(sum_in_pairs<CbrtEstimate, CbrtEstimate::terms>(parts.value) * cbrt_of_power_of_two(left));
  const Double e = (cube - estimate * estimate * estimate) * (1 / cube);
  constexpr int terms = sizeof(Real) == 4 ? 2 : 4;
  const Double root = estimate + estimate * e * sum_in_pairs<CbrtSeries, terms>(e);
  return negated_if(has_minus_sign(x),
                    static_cast<Real>((root * power_of_two<double>(static_cast<int>(thirds) - offset)).value));
}

}  // namespace tessel::detail::math
