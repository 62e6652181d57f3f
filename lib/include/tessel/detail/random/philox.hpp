// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and unbiased integers from its words.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::random {

struct PhiloxBlock {
  u32 word[4];

  /// Words 0 and 1, or 2 and 3, with the earlier as the low half.
  TESSEL_FUNCTION u64 first_half() const { return u64{word[1]} << 32 | word[0]; }
  TESSEL_FUNCTION u64 second_half() const { return u64{word[3]} << 32 | word[2]; }
};

inline constexpr u32 philox_multiplier0 = 0xD2511F53;
inline constexpr u32 philox_multiplier1 = 0xCD9E8D57;
inline constexpr u32 philox_key_step0 = 0x9E3779B9;
inline constexpr u32 philox_key_step1 = 0xBB67AE85;

inline constexpr int philox_round_count = 10;

struct RoundKey {
  u32 first;
  u32 second;
};

/// Gives each round's key.
struct PhiloxKeys {
  RoundKey start;

  TESSEL_FUNCTION static PhiloxKeys of(u64 key) { return {{static_cast<u32>(key), static_cast<u32>(key >> 32)}}; }
  TESSEL_FUNCTION RoundKey operator[](u32 round) const {
    return {start.first + round * philox_key_step0, start.second + round * philox_key_step1};
  }
};

/// The same, worked out before a kernel, which then reads them as constants.
struct KeySchedule {
  RoundKey keys[philox_round_count] = {};

  explicit KeySchedule(u64 key) {
    for (u32 round = 0; round < philox_round_count; ++round) {
      keys[round] = PhiloxKeys::of(key)[round];
    }
  }
  TESSEL_FUNCTION RoundKey operator[](u32 round) const { return keys[round]; }
};

// A recursion, because host compilers leave the loop rolled and its words in memory.
template <int Round = 0, class Keys>
TESSEL_FUNCTION PhiloxBlock philox_rounds(u32 x0, u32 x1, u32 x2, u32 x3, const Keys& keys) {
  if constexpr (Round == philox_round_count) {
    return {{x0, x1, x2, x3}};
  } else {
    const RoundKey key = keys[Round];
    const WideProduct first = multiply_wide(philox_multiplier0, x0);
    const WideProduct second = multiply_wide(philox_multiplier1, x2);
    return philox_rounds<Round + 1>(second.high ^ x1 ^ key.first, second.low, first.high ^ x3 ^ key.second, first.low,
                                    keys);
  }
}

/// The block whose first counter word is 0, given the product of its third with philox_multiplier1. For evenly spaced
/// streams, that takes only a sum.
TESSEL_FUNCTION PhiloxBlock first_philox_block(u32 x1, u64 product, u32 x3, const KeySchedule& keys) {
  return philox_rounds<1>(static_cast<u32>(product >> 32) ^ x1 ^ keys[0].first, static_cast<u32>(product),
                          x3 ^ keys[0].second, 0, keys);
}

/// The block with counter (block, step, stream's low half, stream's high half) under key (low half, high half).
TESSEL_FUNCTION PhiloxBlock philox_block(u64 key, u64 stream, u32 step, u32 block) {
  return philox_rounds(block, step, static_cast<u32>(stream), static_cast<u32>(stream >> 32), PhiloxKeys::of(key));
}

/// A uniform integer in [0, n) from the 64-bit words that `next()` gives, by Lemire's method: the high half of word *
/// n, unless the low half is one of the 2^64 mod n values that would favour some results. For n = 0 it is 0.
template <class Next>
TESSEL_FUNCTION u64 unbiased_below(u64 n, const Next& next) {
  u64 word = next();
  if (word * n < n) {  // only then is the division needed
    for (const u64 rejected = (0 - n) % n; word * n < rejected;) {
      word = next();
    }
  }
  return multiply_high(word, n);
}

/// The same from `least` to `most`, both included, counting modulo 2^64.
template <class Next>
TESSEL_FUNCTION u64 unbiased_between(u64 least, u64 most, const Next& next) {
  const u64 count = most - least + 1;
  return least + (count == 0 ? next() : unbiased_below(count, next));
}

/// The top 24 or 53 bits of a word, as a fraction in [0, 1). The product is exact.
template <class Real>
TESSEL_FUNCTION Real unit_fraction(u64 word) {
  if constexpr (sizeof(Real) == 4) {
    return static_cast<float>(static_cast<u32>(word >> 40)) * 0x1p-24F;
  } else {
    return static_cast<double>(word >> 11) * 0x1p-53;
  }
}

/// Fraction `index` of the four floats or two doubles that a block holds.
template <class Real>
TESSEL_FUNCTION Real unit_fraction(const PhiloxBlock& block, int index) {
  if constexpr (sizeof(Real) == 4) {
    return unit_fraction<float>(u64{block.word[index]} << 32);
  } else {
    return unit_fraction<double>(index == 0 ? block.first_half() : block.second_half());
  }
}

/// Tessel's own calls take the user's seed, exclusive-or one of these, as their key. Results depend on them for ever.
namespace key_purpose {
inline constexpr u64 tournament_draws = 0x746F75726E657931;  // "tourney1"
inline constexpr u64 tournament_greed = 0x6772656564793031;  // "greedy01"
inline constexpr u64 tournament_order = 0x656E7472616E7473;  // "entrants"
inline constexpr u64 fill = 0x66696C6C76696577;              // "fillview"
inline constexpr u64 shuffle = 0x73687566666C6531;           // "shuffle1"
}  // namespace key_purpose

}  // namespace tessel::detail::random
