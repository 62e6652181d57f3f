// The rounds of a KeyedPermutation whose halves are bytes, by a vector's table look-ups.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::random {

struct ByteRounds {
  /// What the halves' arrays are padded to.
  static constexpr int group = 256;

  /// Round r has 2^high_bits entries from r << high_bits on.
  const u8* tables;
  int rounds;
  int low_bits;
  int high_bits;
};

using TakeRounds = void (*)(const ByteRounds& cipher, u8* lows, u8* highs, int count);

/// Null if this processor's vectors do not pay for halves of so many bits.
TakeRounds rounds_in_vectors(int high_bits);

}  // namespace tessel::detail::random
