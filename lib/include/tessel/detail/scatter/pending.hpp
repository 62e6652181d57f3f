// The weights that a CPU thread has yet to add to its copy of the sums. A buffer keeps the code in a user's kernel
// short, lets the weights be cut in vectors, and lets many additions miss the cache at once.
#pragma once

#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

struct alignas(64) Pending {
  static constexpr int capacity = 256;

  double weights[capacity];
  u32 places[capacity];
  /// Of another type than the places, so that a compiler keeps it in a register.
  i64 count;

  /// Adds them all and forgets them. Sets `bad` for a weight beyond the bound, or an overflow. Compiled in lib/src.
  void flush(const Scale& scale, FixedSum* sums, u32* bad);
};

}  // namespace tessel::detail::scatter
