// A CPU's KeyedPermutation. Each round mixes one half of an index, which has about the root of n values, so a thread
// first makes a table of them. It then takes a batch of indices through the rounds together.
#include <algorithm>
#include <numeric>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>

namespace tessel::detail::random {
namespace {

class TabledCipher {
 public:
  static constexpr int batch = 512;

  static std::size_t bytes(const KeyedPermutation& cipher) {
    return sizeof(u16) * cipher.rounds() << cipher.high_bits();
  }

  TabledCipher(const KeyedPermutation& cipher, u16* tables)
      : tables_(tables), rounds_(cipher.rounds()), low_bits_(cipher.low_bits()), high_bits_(cipher.high_bits()) {
    for (int round = 0; round < rounds_; ++round) {
      for (u32 half = 0; half < 1U << (round % 2 == 0 ? low_bits_ : high_bits_); ++half) {
        tables[(round << high_bits_) + half] = static_cast<u16>(cipher.mixed_in(round, half));
      }
    }
  }

  /// Takes whole groups, past `count` if need be.
  void encipher(u32* words, int count) const {
    constexpr int group = 4;
    const u32 low_mask = (1U << low_bits_) - 1;
    const u32 high_mask = (1U << high_bits_) - 1;
    for (u32* own = words; own < words + count; own += group) {
      u32 lows[group];
      u32 highs[group];
      for (int i = 0; i < group; ++i) {
        lows[i] = own[i] & low_mask;
        highs[i] = own[i] >> low_bits_;
      }
      for (const u16* table = tables_; table < tables_ + (rounds_ << high_bits_); table += 2 << high_bits_) {
        const u16* const next = table + (1 << high_bits_);
#pragma GCC unroll 4
        for (int i = 0; i < group; ++i) {
          highs[i] = opaque_word((highs[i] + table[lows[i]]) & high_mask);
          lows[i] = (lows[i] + next[highs[i]]) & low_mask;
        }
      }
      for (int i = 0; i < group; ++i) {
        own[i] = highs[i] << low_bits_ | lows[i];
      }
    }
  }

 private:
  /// Or GCC makes vectors of the group, and takes them apart again for every load.
  static u32 opaque_word(u32 word) {
    asm("" : "+r"(word));
    return word;
  }

  const u16* tables_;
  int rounds_;
  int low_bits_;
  int high_bits_;
};

/// Indices that land past n stay in the batch for another turn, beside new ones.
void write_share(const TabledCipher& cipher, const AnyIntegers indices, u32 n, const Share& share) {
  u32 words[TabledCipher::batch] = {};
  u32 places[TabledCipher::batch];
  int count = 0;
  for (i64 next = share.begin; count > 0 || next < share.begin + share.size;) {
    const auto fresh = static_cast<int>(min<i64>(TabledCipher::batch - count, share.begin + share.size - next));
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

void cpu_permutation(const CpuTeams& teams, const char* label, const FillPermutation& fill, i64 n) {
  const int sharing = teams.teams_for(n, tuning::cpu::least_draws_per_team);
  const bool has_tables = n <= tuning::cpu::most_tabled_indices;
  teams.run(label, sharing, has_tables ? TabledCipher::bytes(fill.permutation) : 0, [&](int team, void* scratch) {
    const Share share(n, team, sharing);
    if (has_tables) {
      write_share(TabledCipher(fill.permutation, static_cast<u16*>(scratch)), fill.indices, static_cast<u32>(n), share);
      return;
    }
    for (i64 i = share.begin; i < share.begin + share.size; ++i) {
      fill(i);
    }
  });
}

}  // namespace tessel::detail::random
