// The error function: a polynomial for each quarter of a unit up to 6, where it has rounded to 1. Results depend on
// every step here for ever.
#pragma once

#include <tessel/detail/math/piecewise.hpp>
#include <tessel/detail/math/tables.hpp>
#include <tessel/detail/math/widths.hpp>

namespace tessel::detail::math {

template <class Real>
TESSEL_FUNCTION Real portable_erf(Real x) {
  const BitsOf<Real> size = magnitude_bits(x);
  if (size == 0 || is_nan(x)) {
    return x;
  }
  if (size < bits_of<Real>(0x1p-30)) {
    const Scaled parts = normalised(widened<Real>(size));
    const Pair two_over_root_of_pi{0x1.20dd75p0, 0x1.0a6db446b8ea4p-30};
    return negated_if(has_minus_sign(x),
                      narrowed<Real>(Scaled{product(split(parts.value), two_over_root_of_pi).sum(), parts.exponent}));
  }
  const Double within = as_double<Real>(min(size, bits_of<Real>(6)));
  if constexpr (sizeof(Real) == 4) {
    return negated_if(has_minus_sign(x), static_cast<float>(piece_for_float<ErfForFloat, 4>(within).value));
  } else {
    return negated_if(has_minus_sign(x), piece_for_double<ErfForDouble, 4>(split(within)).sum().value);
  }
}

}  // namespace tessel::detail::math
