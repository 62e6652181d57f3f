// Tournament selection (Goldberg and Deb, 1991): draw a few individuals at random, and take the best. The GPU and CPU
// kernels share this definition of the draws and the winner. The draws are counter-based, so a tournament needs no
// generator's state, and any thread or rank can hold any tournament.
#pragma once

#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/random/feistel_permutation.hpp>
#include <tessel/detail/random/philox.hpp>
#include <tessel/detail/select/comparators.hpp>

namespace tessel::detail::select {

/// Tournament i reads stream first_index + i, at step `generation`. Word d is half d % 2 of block d / 2, made an index
/// by unbiased_below; in the rare case that this rejects it, the block is taken again under the next key. So a word
/// does not depend on those before it, and two share one evaluation of Philox.
struct TournamentRule {
  /// Without replacement, a larger tournament reads a KeyedPermutation. Results depend on this for ever.
  static constexpr int most_swaps = 16;

  u64 seed;
  u64 first_index;
  u32 generation;
  i64 population;
  int size;
  double greediness;

  TESSEL_FUNCTION random::PhiloxBlock block(u64 key, i64 i, int number) const {
    return random::philox_block(key, first_index + static_cast<u64>(i), generation, number);
  }

  /// Whether the best draw wins, rather than the first.
  TESSEL_FUNCTION bool is_greedy(i64 i) const {
    if (greediness >= 1 || greediness <= 0) {
      return greediness >= 1;
    }
    return random::unit_fraction<double>(block(seed ^ random::key_purpose::tournament_greed, i, 0).first_half()) <
           greediness;
  }

  struct Pair {
    i64 first;
    i64 second;
  };

  /// Words 2 * pair and 2 * pair + 1 of tournament i, as integers below the two limits.
  TESSEL_FUNCTION Pair pair_below(i64 i, int pair, Pair limits) const {
    const u64 key = seed ^ random::key_purpose::tournament_draws;
    const random::PhiloxBlock usual = block(key, i, pair);
    const auto index = [&](bool second, i64 limit) {
      u64 attempt = 0;
      return static_cast<i64>(random::unbiased_below(limit, [&] {
        const random::PhiloxBlock words = attempt == 0 ? usual : block(key + attempt, i, pair);
        ++attempt;
        return second ? words.second_half() : words.first_half();
      }));
    };
    return {index(false, limits.first), index(true, limits.second)};
  }

  /// Draws 2 * pair and 2 * pair + 1 of tournament i, with replacement.
  TESSEL_FUNCTION Pair draw_pair(i64 i, int pair) const { return pair_below(i, pair, {population, population}); }
};

/// The draws of one tournament without replacement, in turn: the first steps of a Fisher-Yates shuffle. There is no
/// deck; a draw follows its place back through the swaps so far.
class DistinctDraws {
 public:
  TESSEL_FUNCTION i64 draw(const TournamentRule& rule, i64 i, int d) {
    if (d % 2 == 0) {
      const auto offsets = rule.pair_below(i, d / 2, {rule.population - d, rule.population - d - 1});
      swapped_with_[d] = d + offsets.first;
      swapped_with_[d + 1] = d + 1 + offsets.second;
    }
    i64 place = swapped_with_[d];
    for (int earlier = d - 1; earlier >= 0; --earlier) {
      place = place == swapped_with_[earlier] ? earlier : place;
    }
    return place;
  }

 private:
  i64 swapped_with_[TournamentRule::most_swaps];
};

template <class Comparator>
TESSEL_FUNCTION i64 winner_with_replacement(const TournamentRule& rule, const Comparator& comparator, i64 i) {
  const int size = rule.is_greedy(i) ? rule.size : 1;
  Leader<Comparator> leader{};
  for (int pair = 0; pair <= (size - 1) / 2; ++pair) {
    const auto draws = rule.draw_pair(i, pair);
    const bool both = 2 * pair + 1 < size;
    const auto first = Leader<Comparator>::of(comparator, draws.first);
    const auto second =
        both ? Leader<Comparator>::of(comparator, draws.second) : first;  // both reads are under way at once
    if (pair == 0) {
      leader = first;
    } else {
      leader.meet(comparator, first);
    }
    if (both) {
      leader.meet(comparator, second);
    }
  }
  return leader.index;
}

/// The best of draw(0), ..., draw(size - 1).
template <class Comparator, class Draw>
TESSEL_FUNCTION i64 best_draw(const Comparator& comparator, int size, const Draw& draw) {
  Leader<Comparator> leader{};
  TESSEL_UNROLL_BY(1)
  for (int d = 0; d < size; ++d) {
    const auto drawn = Leader<Comparator>::of(comparator, draw(d));
    if (d == 0) {
      leader = drawn;
    } else {
      leader.meet(comparator, drawn);
    }
  }
  return leader.index;
}

template <class Comparator>
TESSEL_FUNCTION i64 winner_without_replacement(const TournamentRule& rule, const Comparator& comparator, i64 i) {
  const int size = rule.is_greedy(i) ? rule.size : 1;
  if (rule.size > TournamentRule::most_swaps) {  // following swaps back takes size^2 steps
    return best_draw(
        comparator, size,
        random::KeyedPermutation(rule.population, rule.block(rule.seed ^ random::key_purpose::tournament_order, i, 0)));
  }
  DistinctDraws draws;
  return best_draw(comparator, size, [&](int d) { return draws.draw(rule, i, d); });
}

template <class Comparator>
struct SelectJob {
  TournamentRule rule;
  Comparator comparator;
  AnyIntegers winners;
  i64 count;
};

/// Holds tournament i without replacement.
template <class Comparator>
struct SelectDistinct {
  SelectJob<Comparator> job;

  TESSEL_FUNCTION void operator()(i64 i) const {
    job.winners.set(i, winner_without_replacement(job.rule, job.comparator, i));
  }
};

}  // namespace tessel::detail::select
