// What the portable functions are built from. Each step is one correctly rounded + - * or /, so every space gets the
// same bits. None is an fma, which is a slow library call on a host that was not compiled for it.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/core/real_format.hpp>

namespace tessel::detail::math {

/// Exact up to 22.
TESSEL_FUNCTION constexpr double factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor) {
    product *= factor;
  }
  return product;
}

/// The sum over k in [First, Terms) of Series::coefficient(k) * x^(k - First), by Horner's rule.
template <class Series, int Terms, int First = 0, template <class> class Number, class Real>
TESSEL_FUNCTION Number<Real> sum_series([[maybe_unused]] const Number<Real>& x) {
  constexpr auto coefficient = static_cast<Real>(Series::coefficient(First));
  if constexpr (First + 1 == Terms) {
    return coefficient;
  } else {
    return coefficient + x * sum_series<Series, Terms, First + 1>(x);
  }
}

/// The same sum by Horner's rule in x^2, on pairs of terms. It takes one more product, and half as long.
template <class Series, int Terms, int First = 0, class Real>
TESSEL_FUNCTION Rounded<Real> sum_in_pairs(Rounded<Real> x) {
  if constexpr (First + 2 >= Terms) {
    return sum_series<Series, Terms, First>(x);
  } else {
    return sum_series<Series, First + 2, First>(x) + x * x * sum_in_pairs<Series, Terms, First + 2>(x);
  }
}

}  // namespace tessel::detail::math
