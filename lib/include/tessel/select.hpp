// Tournament selection, as in a genetic algorithm.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/core/views.hpp>
#include <tessel/random/select_kernels.hpp>
#include <tessel/tile/launch_narrow.hpp>

namespace tessel {

enum class Goal { maximize, minimize };

struct TournamentOptions {
  /// Draws in each tournament, made with replacement; at least 1.
  int size = 2;
  /// The probability that the best draw wins. Otherwise the first draw does.
  double greediness = 1;
  std::uint64_t seed = 0;
  /// Give each round of selection its own number, to get fresh draws from one seed.
  std::uint32_t generation = 0;
  Goal goal = Goal::maximize;
};

namespace detail {

inline TournamentRule tournament_rule(const TournamentOptions& options, i64 population) {
  if (population == 0) {
    refuse("tournament_select", "fitness is empty");
  }
  if (options.size < 1) {
    refuse("tournament_select", "size is ", options.size, " but must be at least 1");
  }
  if (is_nan(options.greediness) || options.greediness < 0 || options.greediness > 1) {
    refuse("tournament_select", "greediness is ", options.greediness, " but must be in [0, 1]");
  }
  return {options.seed, options.generation, population,
          options.size, options.greediness, options.goal == Goal::minimize};
}

}  // namespace detail

/// Sets each winners(i) to the index in `fitness` of the winner of a tournament. The earliest draw wins a tie, and NaN
/// loses to any number. Winner i depends on the fitness, the options and i alone.
///
/// The call needs no workspace and never waits. It throws std::invalid_argument if `fitness` is empty, the size is
/// below 1, the greediness is outside [0, 1], the Views overlap, or an index would not fit the type of `winners`.
template <class On, class Fitness, class Winners>
void tournament_select(On&& on, const Fitness& fitness, const Winners& winners, const TournamentOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Score = detail::ElementOf<Fitness>;
  using Index = detail::ElementOf<Winners>;
  constexpr bool fitness_fits = detail::is_input<Fitness, 1> && detail::is_number<Score>;
  constexpr bool winners_fit = detail::is_output<Winners, 1> && detail::is_integer<Index>;
  static_assert(fitness_fits, "tessel::tournament_select: fitness must be a rank-1 View of integers, float or double");
  static_assert(winners_fit, "tessel::tournament_select: winners must be a writable rank-1 View of integers");
  static_assert(detail::can_reach<Exec, Fitness, Winners>,
                "tessel::tournament_select: the execution space cannot access fitness or winners");
  if constexpr (fitness_fits && winners_fit) {
    const detail::SelectJob<Score, Index> job{detail::tournament_rule(options, detail::length(fitness)),
                                              detail::strided<const Score>(fitness), detail::strided<Index>(winners),
                                              detail::length(winners)};
    detail::require_indexable<Index>("tournament_select", "winners", "fitness", detail::length(fitness));
    detail::require_disjoint("tournament_select", "fitness", fitness, "winners", winners);
    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_wide<Exec>) {
      detail::wide_select(workspace.exec(), job);
    } else {
      detail::narrow_select(detail::NarrowTeamsOn<Exec>(workspace), job);
    }
  }
}

}  // namespace tessel
