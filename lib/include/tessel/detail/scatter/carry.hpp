// Keeps the low word of a sum in fixed point from overflowing.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

/// Moves most of the low word to the high one, while other threads may add. If that is then full, it sets `bad`.
TESSEL_OUTLINED void carry(FixedSum* sum, u32* bad) {
  const FixedSum parts = FixedSum::carried(exchange_relaxed(&sum->low, 0));
  add_relaxed(&sum->low, parts.low);
  if (FixedSum::is_full(add_relaxed(&sum->high, parts.high) + parts.high)) {
    store_relaxed(bad, 1U);
  }
}

}  // namespace tessel::detail::scatter
