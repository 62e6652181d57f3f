// The angle of a point: that of the nearest axis, plus or minus the arctangent of a ratio up to 1, which has a
// polynomial for each sixteenth. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/backend/moderate_steps.hpp>
#include <tessel/detail/math/piecewise.hpp>
#include <tessel/detail/math/tables.hpp>
#include <tessel/detail/math/widths.hpp>

namespace tessel::detail::math {

/// A side of atan2's triangle. Zero and infinity are 1 times a power of two that is far beyond any number's.
template <class Real>
TESSEL_FUNCTION Scaled side_of(BitsOf<Real> size) {
  if (is_positive_and_finite(size)) {
    return normalised(widened<Real>(size));
  }
  return {1, size == 0 ? -5000 : 5000};
}

/// The bits of quotient({shorter, 0}, split(longer)), for sides of moderate size.
TESSEL_FUNCTION Pair ratio_of_sides(Double shorter, Double longer) {
  const Pair below = split(longer);
  const Double inverse = moderate_reciprocal(longer.value);
  const Double head = shortened(shorter * inverse);
  const Double rest = exact_product_plus(below.head, -head.value, shorter);
  return {head, exact_product_plus(below.tail, -head.value, rest) * inverse};
}

/// quarters * pi / 2, plus or minus atan(shorter / longer).
template <class Real>
TESSEL_FUNCTION Real angle_from_axis(int quarters, bool minus, Double shorter, Double longer) {
  const Double axis = Double(quarters) * 0x1.921fb54442d18p0;
  if constexpr (sizeof(Real) == 4) {
    return narrowed<float>(axis + negated_if(minus, piece_for_float<AtanForFloat, 16>(shorter / longer).value));
  } else {
    const Pair angle = piece_for_double<AtanForDouble, 16>(ratio_of_sides(shorter, longer));
    const Pair first = ordered_sum(axis, negated_if(minus, angle.head.value));
    const Double tail = exact_product_plus(Double(quarters), 0x1.1a62633145c07p-54, first.tail);
    return (first.head + (tail + negated_if(minus, angle.tail.value))).value;
  }
}

template <class Real>
TESSEL_FUNCTION Real portable_atan2(Real y, Real x) {
  const BitsOf<Real> y_size = magnitude_bits(y);
  const BitsOf<Real> x_size = magnitude_bits(x);
  const bool steep = y_size > x_size;
  const BitsOf<Real> least = steep ? x_size : y_size;
  const BitsOf<Real> most = steep ? y_size : x_size;
  const bool behind = has_minus_sign(x);
  const int quarters = static_cast<int>(steep) + 2 * static_cast<int>(behind && !steep);
  Double shorter = as_double<Real>(least);
  Double longer = as_double<Real>(most);
  const auto leading = [](BitsOf<Real> bits) { return static_cast<u32>(bits >> (8 * sizeof(Real) - 32)); };
  if (!all_hold(leading(least) >= leading(bits_of<Real>(0x1p-100)),
                leading(most) < leading(bits_of<Real>(0x1p100)))) {  // a step might leave the normal range
    if (most > FloatFormat<BitsOf<Real>>::infinity) {
      return not_a_number<Real>();
    }
    const Scaled above = side_of<Real>(least);
    const Scaled below = side_of<Real>(most);
    const int exponent = least == 0 ? -5000 : above.exponent - below.exponent;
    if (exponent < -200 && quarters == 0) {  // the angle is the ratio
      const int lowest = sizeof(Real) == 4 ? -200 : -1100;
      return negated_if(has_minus_sign(y), narrowed<Real>(Scaled{above.value / below.value, max(exponent, lowest)}));
    }
    shorter = above.value * power_of_two<double>(max(exponent, -200));
    longer = below.value;
  }
  return negated_if(has_minus_sign(y), angle_from_axis<Real>(quarters, steep != behind, shorter, longer));
}

}  // namespace tessel::detail::math
