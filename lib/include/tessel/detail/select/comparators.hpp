// Which is the better of two individuals: by a number, or by the user's function.
//
// A comparator has `score(index)`, which is all that a tournament keeps of an individual, and `beats(challenger,
// leader)` on two scores, which is false for a tie.
#pragma once

#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::select {

template <class Number>
struct NumberComparator {
  using Score = Number;
  static constexpr bool by_number = true;

  Strided<const Number> fitness;
  bool minimize;

  TESSEL_FUNCTION Score score(i64 index) const { return fitness[index]; }

  /// NaN loses to any number.
  TESSEL_FUNCTION bool beats(Score challenger, Score leader) const {
    // Bitwise, and so without branches: on a CPU these would be coin tosses.
    const int better = minimize ? challenger < leader : challenger > leader;
    return ((better | int{is_nan(leader)}) & int{!is_nan(challenger)}) != 0;
  }
};

/// Compares individuals where they lie, and copies none.
template <class Individual, class Less>
struct UserComparator {
  using Score = i64;
  static constexpr bool by_number = false;

  Strided<const Individual> fitness;
  bool minimize;
  Less less;

  TESSEL_FUNCTION static Score score(i64 index) { return index; }

  TESSEL_FUNCTION bool beats(Score challenger, Score leader) const {
    return static_cast<bool>(less(fitness[minimize ? challenger : leader], fitness[minimize ? leader : challenger]));
  }
};

/// The best draw of a tournament so far.
template <class Comparator>
struct Leader {
  i64 index;
  typename Comparator::Score score;

  TESSEL_FUNCTION static Leader of(const Comparator& comparator, i64 index) { return {index, comparator.score(index)}; }

  /// Chooses by masks, which a compiler does not turn into a branch.
  TESSEL_FUNCTION void meet(const Comparator& comparator, const Leader& challenger) {
    using Score = typename Comparator::Score;
    using Bits = BitsOf<Score>;
    const i64 take = comparator.beats(challenger.score, score) ? -1 : 0;
    index ^= (index ^ challenger.index) & take;
    const auto kept = bit_cast<Bits>(score);
    score = bit_cast<Score>(static_cast<Bits>(kept ^ ((kept ^ bit_cast<Bits>(challenger.score)) & take)));
  }
};

}  // namespace tessel::detail::select
