// A random permutation of [0, n) whose entries are computed singly, with no table.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/random/philox.hpp>

namespace tessel::detail::random {

/// A Feistel cipher on the fewest bits that hold n, keyed by a Philox block. An index is enciphered again until it
/// lands below n (cycle walking: Black and Rogaway, 2002). Results depend on every constant here for ever.
class KeyedPermutation {
 public:
  /// For n >= 1.
  TESSEL_FUNCTION KeyedPermutation(i64 n, const PhiloxBlock& key)
      : n_(static_cast<u64>(n)), first_key_(key.first_half()), key_step_(key.second_half() | 1) {
    const int bits = 64 - leading_zeros((n_ - 1) | 0xff);  // with fewer than 8, the halves would mix too slowly
    low_bits_ = bits / 2;
    high_bits_ = bits - low_bits_;
    // Two rounds divide the bias of a pair of entries by about 2^low_bits.
    double_rounds_ = max(4, (47 + low_bits_) / low_bits_);
  }

  /// For i in [0, n).
  TESSEL_FUNCTION i64 operator()(i64 i) const {
    auto x = static_cast<u64>(i);
    do {
      x = enciphered(x);
    } while (x >= n_);
    return static_cast<i64>(x);
  }

  /// One step of the walk.
  TESSEL_FUNCTION u64 enciphered(u64 x) const {
    const u32 low_mask = ~0U >> (32 - low_bits_);
    const u32 high_mask = ~0U >> (32 - high_bits_);
    u32 low = static_cast<u32>(x) & low_mask;
    auto high = static_cast<u32>(x >> low_bits_);
    u64 key = first_key_;
    // Sums, because rounds of exclusive-or give even permutations only.
    for (int round = 0; round < double_rounds_; ++round, key += 2 * key_step_) {
      high = (high + mixed(key, low)) & high_mask;
      low = (low + mixed(key + key_step_, high)) & low_mask;
    }
    return u64{high} << low_bits_ | low;
  }

  /// Even rounds add what they make of the low half to the high one, and odd rounds the other way.
  [[nodiscard]] int rounds() const { return 2 * double_rounds_; }
  [[nodiscard]] int low_bits() const { return low_bits_; }
  [[nodiscard]] int high_bits() const { return high_bits_; }
  /// Both are below 2^32, but a loop in vectors is quicker with one width.
  [[nodiscard]] u64 mixed_in(int round, u64 half) const { return mixed(first_key_ + round * key_step_, half); }

 private:
  /// The top half of SplitMix64's output number `half` from the state `key` (Steele, Lea and Flood, 2014).
  template <class Half>
  TESSEL_FUNCTION static Half mixed(u64 key, Half half) {
    u64 z = key + half * 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return static_cast<Half>(z >> 32);
  }

  u64 n_;
  u64 first_key_;
  u64 key_step_;
  int low_bits_;
  int high_bits_;
  int double_rounds_;
};

}  // namespace tessel::detail::random
