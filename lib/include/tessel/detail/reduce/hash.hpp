// The hash of a word and its place, from which a digest is summed. Results depend on every constant here for ever.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::reduce {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which is a bijection.
TESSEL_FUNCTION u64 mixed(u64 word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
  word = (word ^ word >> 27) * 0x94D049BB133111EBU;
  return word ^ word >> 31;
}

/// `salt` tells the Views of a bundle apart. The result is also the salt with which a View starts at that place.
TESSEL_FUNCTION u64 salt_at(u64 salt, i64 place) { return salt + static_cast<u64>(place) * 0x9E3779B97F4A7C15U; }

TESSEL_FUNCTION u64 hash_word(u64 salt, i64 place, u64 word) { return mixed(word ^ salt_at(salt, place)); }

/// The sum for the words from `begin` up to `end`, whose places are their indices. It is compiled in lib/src, for u32
/// and u64.
template <class Word>
u64 cpu_hash_words(u64 salt, const Word* words, i64 begin, i64 end);

}  // namespace tessel::detail::reduce
