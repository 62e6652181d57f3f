// Errors in units of the last place, against the C library's long double functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace tessel::test {

template <class Real>
double ulps_apart(Real found, long double exact) {
  using Limits = std::numeric_limits<Real>;
  if (!std::isfinite(static_cast<Real>(exact))) {
    return (std::isnan(exact) ? std::isnan(found) : found == static_cast<Real>(exact)) ? 0 : HUGE_VAL;
  }
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::abs(found - exact) / std::ldexp(1.0L, exponent - Limits::digits + 1));
}

/// Where long double is only a double, the C library's own error counts too.
template <class Real>
inline constexpr double ulp_bound =
    std::numeric_limits<long double>::digits > std::numeric_limits<Real>::digits ? 1 : 2;

}  // namespace tessel::test
