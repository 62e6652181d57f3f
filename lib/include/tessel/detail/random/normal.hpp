// Normal deviates from one Philox block. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/sincos.hpp>
#include <tessel/detail/random/philox.hpp>

namespace tessel::detail::random {

/// Box and Muller's sqrt(-2 log u) times the sine and the cosine of 2 pi v, which are independent. It never rejects, so
/// it takes a known number of draws and the lanes of a warp stay together. A small u keeps all its bits, so even a
/// float's tails reach 9.3 deviations.
template <class Real>
TESSEL_FUNCTION math::SineAndCosine<Real> standard_normals(const PhiloxBlock& block) {
  const auto odd = static_cast<Real>(static_cast<i64>(block.first_half() >> 1 | 1));  // u * 2^63
  const Real radius = moderate_root(rounded_product(Real{-2}, math::log_of_normal(odd, -63)));
  const math::SineAndCosine<Real> direction = math::sincos_of(math::angle_of_turn<Real>(block.second_half(), 0));
  return {rounded_product(radius, direction.sin), rounded_product(radius, direction.cos)};
}

template <class Real>
TESSEL_FUNCTION Real standard_normal(const PhiloxBlock& block) {
  return standard_normals<Real>(block).cos;
}

}  // namespace tessel::detail::random
