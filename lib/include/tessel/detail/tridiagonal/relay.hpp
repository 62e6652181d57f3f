// Runs a recurrence through some lanes of a crew, each of which holds the next steps of it in registers.
//
// It is a fixed-point iteration, as in parareal. In each round every lane takes its steps from the state that it has,
// and hands the result to the next. The first lane's state is right from the start, so after k rounds k + 1 are. The
// rounds end once no bit of any state changes, and then all are those of the recurrence taken in order. One that
// forgets its start, as the elimination of a dominant matrix does, gets there in a few rounds however many lanes it
// has. If one that runs through several warps does not, they then take turns, each with rounds of its own.
#pragma once

#include <tessel/detail/tridiagonal/crews.hpp>
#include <tessel/detail/tridiagonal/front.hpp>

namespace tessel::detail::tridiagonal {

template <class T>
TESSEL_FUNCTION bool has_same_bits(const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return bit_cast<BitsOf<T>>(a) == bit_cast<BitsOf<T>>(b);
  } else {
    return has_same_bits(a.real(), b.real()) && has_same_bits(a.imag(), b.imag());
  }
}

/// One lane's view of a relay. All lanes of a crew make each call together, though it may hold several relays.
template <class Crew>
struct Relay {
  const Crew& crew;
  int length;    // in lanes, and the same throughout the crew
  int source;    // the lane before this one
  bool follows;  // whether there is such a lane
  /// How many of the relay's warps come before this lane's. No other relay is in them.
  int warps_before = 0;

  /// Makes `state` the `result` of the lane before. Returns whether that changed anything in the crew.
  template <class T, int Words>
  TESSEL_FUNCTION bool hand_on(const T (&result)[Words], T (&state)[Words]) const {
    T handed[Words];
    copy_row(result, handed);
    crew.fetch(handed, source);
    int same = 0;
    TESSEL_UNROLL
    for (int j = 0; j < Words; ++j) {
      same += has_same_bits(handed[j], state[j]) ? 1 : 0;
      state[j] = either(follows, handed[j], state[j]);
    }
    return crew.any(follows && same < Words);
  }

  /// Does the rounds, with advance(words) for this lane's steps.
  template <class T, int Words, class Advance>
  TESSEL_FUNCTION void run(T (&state)[Words], const Advance& advance) const {
    using Team = std::decay_t<decltype(crew.team)>;
    const WarpCrews::Crew<Team> warp(crew.team);
    const int source_lane = source - (crew.rank() - warp.rank());
    const bool is_near = source_lane >= 0 && source_lane < warp.size();
    const Relay<WarpCrews::Crew<Team>> in_warp{warp, 0, is_near ? source_lane : 0, follows && is_near};

    constexpr int together = tuning::rows_before_turns / tuning::chunk_rows<T>;
    const int rounds = Crew::is_team && length > together ? together + (length - 1) / warp.size() + 1 : length - 1;
    T result[Words];
    TESSEL_UNROLL_BY(1)
    for (int round = 0; round < rounds; ++round) {
      const bool in_turns = Crew::is_team && round >= together;
      TESSEL_UNROLL_BY(1)
      for (bool works = !in_turns || round - together == warps_before; works;) {
        copy_row(state, result);
        advance(result);
        works = in_turns && in_warp.hand_on(result, state);
      }
      if (!hand_on(result, state) && !in_turns) {
        return;
      }
    }
  }
};

}  // namespace tessel::detail::tridiagonal
