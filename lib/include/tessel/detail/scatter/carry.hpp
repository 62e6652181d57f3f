// Keeps the low word of a sum in fixed point from overflowing.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

/// Moves most of the low word to the high one, while other threads may add. If that is then full, it is put in the
/// middle of the full values, so that it cannot come round to a plausible one.
TESSEL_OUTLINED void carry(FixedSum* sum) {
  const FixedSum parts = FixedSum::carried(exchange_relaxed(&sum->low, 0));
  add_relaxed(&sum->low, parts.low);
  if (FixedSum::is_full(add_relaxed(&sum->high, parts.high) + parts.high)) {
    exchange_relaxed(&sum->high, 2 * FixedSum::half_range);
  }
}

/// On a GPU: one time in a thousand, at random, and for all active lanes alike. A low word has room for 2^17 such
/// times.
TESSEL_FUNCTION bool is_time_to_carry() { return device_ticks() * 0x9E3779B1U < 1U << 22; }

}  // namespace tessel::detail::scatter
