// Tournament selection, as in a genetic algorithm.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/select/calls.hpp>
#include <type_traits>

namespace tessel {

enum class Goal { maximize, minimize };

struct TournamentOptions {
  /// Draws in each tournament; at least 1.
  int size = 2;
  /// The probability that the best draw wins. Otherwise the first draw does.
  double greediness = 1;
  std::uint64_t seed = 0;
  /// Give each round of selection its own number, to get fresh draws from one seed.
  std::uint32_t generation = 0;
  Goal goal = Goal::maximize;
  /// Whether one tournament may draw an individual twice. Either way, an individual may win many tournaments.
  bool replacement = true;
  /// The number of the tournament that winners(0) comes from, so that several calls or ranks can share one run.
  std::uint64_t first_index = 0;
};

/// Sets each winners(i) to the index in `fitness` of the winner of a tournament. The earliest draw wins a tie, and NaN
/// loses to any number. Winner i depends on the fitness, the options and first_index + i alone.
///
/// The call needs no workspace and never waits. It throws std::invalid_argument if `fitness` is empty, the size is
/// below 1 or, without replacement, above the population, the greediness is outside [0, 1], the Views overlap, or an
/// index would not fit the type of `winners`.
template <class On, class Fitness, class Winners>
void tournament_select(On&& on, const Fitness& fitness, const Winners& winners, const TournamentOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::tournament_select");
  detail::select::by_number(on, fitness, winners, options, options.goal == Goal::minimize);
}

/// The same for elements of any type, which less(a, b) orders: the greatest is the best, or with Goal::minimize the
/// least. The comparator gets references into `fitness`, and nothing is copied.
template <class On, class Fitness, class Winners, class Less,
          class = std::enable_if_t<!std::is_convertible_v<Less, TournamentOptions>>>
void tournament_select(On&& on, const Fitness& fitness, const Winners& winners, const Less& less,
                       const TournamentOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::tournament_select");
  detail::select::by_comparator(on, fitness, winners, less, options, options.goal == Goal::minimize);
}

}  // namespace tessel
