// A CPU's KeyedPermutation. A thread takes a batch of indices through the rounds together. Each round mixes one half of
// an index, which has about the root of n values, so it first makes a table of them, unless vectors mix them sooner.
#include <algorithm>
#include <numeric>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>

#include "backend/fma_target.hpp"
#include "random/byte_rounds.hpp"

namespace tessel::detail::random {
namespace {

constexpr int batch = 512;

template <class Entry>
const Entry* make_tables(const KeyedPermutation& given, void* memory) {
  auto* const tables = static_cast<Entry*>(memory);
  simd::with_widest_vectors([cipher = given, tables] {
    const KeyedPermutation own = cipher;  // which no store can alias
    for (int round = 0; round < own.rounds(); ++round) {
      Entry* const table = tables + (round << own.high_bits());
      const u32 halves = 1U << (round % 2 == 0 ? own.low_bits() : own.high_bits());
      for (u64 half = 0; half < halves; ++half) {
        table[half] = static_cast<Entry>(own.mixed_in(round, half));
      }
    }
  });
  return tables;
}

class ByteCipher {
 public:
  ByteCipher(const KeyedPermutation& cipher, void* memory, TakeRounds take)
      : rounds_{make_tables<u8>(cipher, memory), cipher.rounds(), cipher.low_bits(), cipher.high_bits()}, take_(take) {}

  void encipher(u32* given, int count) const {
    static_assert(batch % ByteRounds::group == 0);
    simd::with_widest_vectors([rounds = rounds_, take = take_, given, count] {
      u32* const words = given;  // which no store of a byte can alias
      const int low_bits = rounds.low_bits;
      const auto padded = static_cast<int>(ceil_div(count, ByteRounds::group) * ByteRounds::group);
      alignas(64) u8 lows[batch];
      alignas(64) u8 highs[batch];
      for (int i = 0; i < padded; ++i) {
        lows[i] = static_cast<u8>(words[i] & ((1U << low_bits) - 1));
        highs[i] = static_cast<u8>(words[i] >> low_bits);
      }
      take(rounds, lows, highs, count);
      for (int i = 0; i < padded; ++i) {
        words[i] = u32{highs[i]} << low_bits | lows[i];
      }
    });
  }

 private:
  ByteRounds rounds_;
  TakeRounds take_;
};

class TabledCipher {
 public:
  static std::size_t bytes(const KeyedPermutation& cipher) {
    return sizeof(u16) * cipher.rounds() << cipher.high_bits();
  }

  TabledCipher(const KeyedPermutation& cipher, void* memory)
      : tables_(make_tables<u16>(cipher, memory)),
        rounds_(cipher.rounds()),
        low_bits_(cipher.low_bits()),
        high_bits_(cipher.high_bits()) {}

  /// Takes whole groups, past `count` if need be.
  void encipher(u32* words, int count) const {
    constexpr int group = 4;
    const u64 low_mask = (1U << low_bits_) - 1;
    const u64 high_mask = (1U << high_bits_) - 1;
    for (u32* own = words; own < words + count; own += group) {
      u64 lows[group];  // as wide as an address
      u64 highs[group];
      for (int i = 0; i < group; ++i) {
        lows[i] = own[i] & low_mask;
        highs[i] = own[i] >> low_bits_;
      }
      for (const u16* table = tables_; table < tables_ + (rounds_ << high_bits_); table += 2 << high_bits_) {
        const u16* const next = hidden(table + (1 << high_bits_));
#pragma GCC unroll 4
        for (int i = 0; i < group; ++i) {
          highs[i] = hidden((highs[i] + table[lows[i]]) & high_mask);
          lows[i] = (lows[i] + next[highs[i]]) & low_mask;
        }
      }
      for (int i = 0; i < group; ++i) {
        own[i] = static_cast<u32>(highs[i] << low_bits_ | lows[i]);
      }
    }
  }

 private:
  /// Or GCC makes vectors of the group, which it takes apart again for every load, and adds to each index.
  template <class Word>
  static Word hidden(Word word) {
    asm("" : "+r"(word));
    return word;
  }

  const u16* tables_;
  int rounds_;
  int low_bits_;
  int high_bits_;
};

/// For a processor whose vectors multiply 64-bit numbers quickly.
class VectorCipher {
 public:
  explicit VectorCipher(const KeyedPermutation& cipher) : cipher_(cipher) {}

  /// Takes whole groups, past `count` if need be.
  void encipher(u32* given, int count) const {
    static_assert(batch % group == 0);
    simd::with_widest_vectors([cipher = cipher_, given, count] {
      const KeyedPermutation own = cipher;  // which no store can alias
      for (u32* words = given; words < given + count; words += group) {
        encipher_group(own, words);
      }
    });
  }

 private:
  static constexpr int group = 64;

  static void encipher_group(const KeyedPermutation& cipher, u32* words) {
    const u64 low_mask = (u64{1} << cipher.low_bits()) - 1;
    const u64 high_mask = (u64{1} << cipher.high_bits()) - 1;
    u64 lows[group];
    u64 highs[group];
    for (int i = 0; i < group; ++i) {
      lows[i] = words[i] & low_mask;
      highs[i] = words[i] >> cipher.low_bits();
    }
    for (int round = 0; round < cipher.rounds(); round += 2) {
      for (int i = 0; i < group; ++i) {
        highs[i] = (highs[i] + cipher.mixed_in(round, lows[i])) & high_mask;
      }
      for (int i = 0; i < group; ++i) {
        lows[i] = (lows[i] + cipher.mixed_in(round + 1, highs[i])) & low_mask;
      }
    }
    for (int i = 0; i < group; ++i) {
      words[i] = static_cast<u32>(highs[i] << cipher.low_bits() | lows[i]);
    }
  }

  KeyedPermutation cipher_;
};

constexpr int most_listed_bits = 12;

/// A short cipher's whole table takes no more work than the walks, whose last steps would each fill few lanes. Each
/// index from n on is then taken out of its cycle, which leaves where the walks end.
void write_from_list(const ByteCipher& cipher, int bits, const AnyIntegers indices, u32 n, const Share& share) {
  const u32 size = 1U << bits;
  u32 next[1 << most_listed_bits];
  u32 previous[1 << most_listed_bits];
  std::iota(next, next + size, 0U);
  for (u32 first = 0; first < size; first += batch) {
    cipher.encipher(next + first, min(batch, 1 << bits));
  }
  for (u32 index = 0; index < size; ++index) {
    previous[next[index]] = index;
  }
  for (u32 index = n; index < size; ++index) {
    const u32 before = previous[index];
    const u32 after = next[index];
    next[before] = after;
    previous[after] = before;
  }
  for (i64 i = share.begin, end = share.begin + share.size; i < end; ++i) {
    indices.set(i, next[i]);
  }
}

/// Indices that land past n stay in the batch for another turn, beside new ones.
template <class Cipher>
void write_share(const Cipher& cipher, const AnyIntegers indices, u32 n, const Share& share) {
  u32 words[batch] = {};
  u32 places[batch];
  int count = 0;
  for (i64 next = share.begin; count > 0 || next < share.begin + share.size;) {
    const auto fresh = static_cast<int>(min<i64>(batch - count, share.begin + share.size - next));
    std::iota(words + count, words + count + fresh, static_cast<u32>(next));
    std::iota(places + count, places + count + fresh, static_cast<u32>(next));
    next += fresh;
    count += fresh;
    cipher.encipher(words, count);
    const int enciphered = count;
    count = 0;
    for (int i = 0; i < enciphered; ++i) {
      indices.set(places[i], words[i]);
      places[count] = places[i];
      words[count] = words[i];
      count += words[i] >= n ? 1 : 0;
    }
  }
}

}  // namespace

void cpu_permutation(const CpuTeams& teams, const char* label, const FillPermutation& fill, i64 n,
                     bool may_multiply_vectors) {
  const int sharing = teams.teams_for(n, tuning::cpu::least_draws_per_team);
  const bool has_tables = n <= tuning::cpu::most_tabled_indices;
  teams.run(label, sharing, has_tables ? TabledCipher::bytes(fill.permutation) : 0, [&](int team, void* scratch) {
    const Share share(n, team, sharing);
    if (const TakeRounds take = rounds_in_vectors(fill.permutation.high_bits()); take != nullptr) {
      const ByteCipher bytes(fill.permutation, scratch, take);
      const int bits = fill.permutation.low_bits() + fill.permutation.high_bits();
      bits <= most_listed_bits ? write_from_list(bytes, bits, fill.indices, static_cast<u32>(n), share)
                               : write_share(bytes, fill.indices, static_cast<u32>(n), share);
    } else if (has_tables && may_multiply_vectors && simd::has_quick_products()) {
      write_share(VectorCipher(fill.permutation), fill.indices, static_cast<u32>(n), share);
    } else if (has_tables) {
      write_share(TabledCipher(fill.permutation, scratch), fill.indices, static_cast<u32>(n), share);
    } else {
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        fill(i);
      }
    }
  });
}

}  // namespace tessel::detail::random
