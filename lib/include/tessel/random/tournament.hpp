// What a tournament draws and who wins it. The wide and the narrow kernel share this.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/random/philox.hpp>

namespace tessel::detail {

/// Tournament i reads stream i, at step `generation`. Draw d is half d % 2 of block d / 2, made an index by
/// unbiased_below; in the rare case that this rejects it, the block is taken again under the next key. So a draw does
/// not depend on those before it, and two share one evaluation of Philox.
struct TournamentRule {
  u64 seed;
  u32 generation;
  i64 population;
  int size;
  double greediness;
  bool minimize;

  /// Whether the best draw wins, rather than the first.
  TESSEL_FUNCTION bool is_greedy(i64 i) const {
    if (greediness >= 1 || greediness <= 0) {
      return greediness >= 1;
    }
    return unit_fraction<double>(philox_block(seed ^ key_purpose::tournament_greed, i, generation, 0).first_half()) <
           greediness;
  }

  struct Pair {
    i64 first;
    i64 second;
  };

  /// Draws 2 * pair and 2 * pair + 1 of tournament i.
  TESSEL_FUNCTION Pair draw_pair(i64 i, int pair) const {
    const u64 key = seed ^ key_purpose::tournament_draws;
    const PhiloxBlock block = philox_block(key, i, generation, pair);
    const auto index = [&](bool second) {
      u64 attempt = 0;
      return static_cast<i64>(unbiased_below(population, [&] {
        const PhiloxBlock words = attempt == 0 ? block : philox_block(key + attempt, i, generation, pair);
        ++attempt;
        return second ? words.second_half() : words.first_half();
      }));
    };
    return {index(false), index(true)};
  }

  /// Whether a later draw displaces the leader: the earlier wins a tie, and NaN loses to any number.
  template <class Fitness>
  TESSEL_FUNCTION bool beats(Fitness challenger, Fitness leader) const {
    // Bitwise, and so without branches: on a CPU these would be coin tosses.
    const int better = minimize ? challenger < leader : challenger > leader;
    return (better | (int{is_nan(leader)} & int{!is_nan(challenger)})) != 0;
  }
};

template <class Fitness>
struct Leader {
  i64 index;
  Fitness fitness;

  TESSEL_FUNCTION void meet(const TournamentRule& rule, i64 challenger, Fitness challenger_fitness) {
    using Bits = BitsOf<Fitness>;
    const i64 take = rule.beats(challenger_fitness, fitness) ? -1 : 0;
    index ^= (index ^ challenger) & take;
    const auto kept = bit_cast<Bits>(fitness);
    fitness = bit_cast<Fitness>(static_cast<Bits>(kept ^ ((kept ^ bit_cast<Bits>(challenger_fitness)) & take)));
  }
};

template <class Fitness, class Index>
struct SelectJob {
  TournamentRule rule;
  Strided<const Fitness> fitness;
  Strided<Index> winners;
  i64 count;
};

}  // namespace tessel::detail
