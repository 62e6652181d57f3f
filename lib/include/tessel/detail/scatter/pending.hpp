// The weights that a CPU thread has yet to add to its copy of the sums. A buffer keeps the code in a user's kernel
// short, lets the weights be cut in vectors, and lets many additions miss the cache at once.
#pragma once

#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

struct alignas(64) Pending {
  static constexpr int capacity = 256;
  /// Weights are added in groups of this many, whose places are all read before any sum is written.
  static constexpr int group = 8;

  /// Past the capacity is room for an access that is made while the thread has another. Each of its weights is added at
  /// once.
  double weights[capacity + group];
  u32 places[capacity + group];
  /// The capacity, while an access keeps the count in a register.
  i64 count;
  /// The state of a generator, which says when to look for full words.
  u64 draw;

  /// Adds the weights before `end` in its part of the buffer, and returns where that part starts. Sets `bad` for a
  /// weight beyond the bound, or an overflow. Compiled in lib/src.
  i64 flush(i64 end, const Scale& scale, FixedSum* sums, u32* bad);
};

}  // namespace tessel::detail::scatter
