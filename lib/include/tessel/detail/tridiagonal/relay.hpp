// Runs a recurrence through a few lanes of a warp, each of which holds the next steps of it in registers.
//
// It is a fixed-point iteration, as in parareal. In each round every lane takes its steps from the state that it has,
// and hands the result to the next. The first lane's state is right from the start, so after k rounds k + 1 are. The
// rounds end once no bit of any state changes, and then all are those of the recurrence taken in order. One that
// forgets its start, as the elimination of a dominant matrix does, gets there in a few rounds however many lanes it
// has.
#pragma once

#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail::tridiagonal {

template <class T>
TESSEL_FUNCTION bool has_same_bits(const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return bit_cast<BitsOf<T>>(a) == bit_cast<BitsOf<T>>(b);
  } else {
    return has_same_bits(a.real(), b.real()) && has_same_bits(a.imag(), b.imag());
  }
}

/// One lane's view of a relay. All lanes of a warp make each call together, though it may hold several relays.
template <class Team>
struct Relay {
  const Team& team;
  int length;    // in lanes, and the same throughout the warp
  int source;    // the lane before this one
  bool follows;  // whether there is such a lane

  /// Makes `state` the `result` of the lane before. Returns whether that changed anything in the warp.
  template <class T, int Words>
  TESSEL_FUNCTION bool hand_on(const T (&result)[Words], T (&state)[Words]) const {
    int same = 0;
    TESSEL_UNROLL
    for (int j = 0; j < Words; ++j) {
      const T handed = team.shuffle(result[j], source);
      same += has_same_bits(handed, state[j]) ? 1 : 0;
      state[j] = follows ? handed : state[j];
    }
    return team.ballot(follows && same < Words) != 0;
  }

  /// Does the rounds, with advance(words) for this lane's steps.
  template <class T, int Words, class Advance>
  TESSEL_FUNCTION void run(T (&state)[Words], const Advance& advance) const {
    bool changed = true;
    TESSEL_UNROLL_BY(1)
    for (int round = 1; round < length && changed; ++round) {
      T result[Words];
      TESSEL_UNROLL
      for (int j = 0; j < Words; ++j) {
        result[j] = state[j];
      }
      advance(result);
      changed = hand_on(result, state);
    }
  }
};

}  // namespace tessel::detail::tridiagonal
