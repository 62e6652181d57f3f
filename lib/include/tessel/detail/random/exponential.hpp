// An exponential deviate from one word, by inversion. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/table_log.hpp>

namespace tessel::detail::random {

/// -log u, where u is half the word, made odd, over 2^63. It has no minus sign where u rounds to 1.
template <class Real>
TESSEL_FUNCTION Real standard_exponential(u64 word) {
  const math::LogArgument u({static_cast<double>(static_cast<i64>(word >> 1 | 1)), -63});
  const math::Double log = sizeof(Real) == 4 ? u.binary_for_float() * math::log_of_two : u.to_59_bits().sum();
  return bit_cast<Real>(magnitude_bits(static_cast<Real>(log.value)));
}

}  // namespace tessel::detail::random
