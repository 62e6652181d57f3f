// Tournament selection, as in a genetic algorithm.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/select/cpu.hpp>
#include <tessel/detail/select/gpu.hpp>
#include <tessel/detail/team/for_each.hpp>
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

namespace detail {

inline TournamentRule tournament_rule(const TournamentOptions& options, i64 population) {
  if (population == 0) {
    throw_invalid("tournament_select", "fitness is empty");
  }
  if (options.size < 1) {
    throw_invalid("tournament_select", "size is ", options.size, " but must be at least 1");
  }
  if (!options.replacement && options.size > population) {
    throw_invalid("tournament_select", "size is ", options.size, " without replacement, but fitness has ", population,
                  " elements");
  }
  if (is_nan(options.greediness) || options.greediness < 0 || options.greediness > 1) {
    throw_invalid("tournament_select", "greediness is ", options.greediness, " but must be in [0, 1]");
  }
  return {options.seed, options.first_index, options.generation, population, options.size, options.greediness};
}

template <class On, class Fitness, class Winners, class Comparator>
void run_tournaments(On& on, const Fitness& fitness, const Winners& winners, const Comparator& comparator,
                     const TournamentOptions& options) {
  using Exec = SpaceOf<On>;
  constexpr bool winners_fit = is_output<Winners, 1> && is_integer<ElementOf<Winners>>;
  static_assert(winners_fit, "tessel::tournament_select: winners must be a writable rank-1 View of integers");
  static_assert(can_reach<Exec, Fitness, Winners>,
                "tessel::tournament_select: the execution space cannot access fitness or winners");
  if constexpr (winners_fit) {
    const SelectJob<Comparator> job{tournament_rule(options, length(fitness)), comparator, any_integers(winners),
                                    length(winners)};
    require_indexable<ElementOf<Winners>>("tournament_select", "winners", "fitness", length(fitness));
    require_disjoint("tournament_select", "fitness", fitness, "winners", winners);
    auto&& workspace = workspace_of(on);
    if (!options.replacement) {
      for_each_index<random_tuning::DrawLoop>(workspace, "tessel::select::distinct", job.count,
                                              SelectDistinct<Comparator>{job}, select_tuning::cpu::grain(options.size));
    } else if constexpr (is_gpu<Exec>) {
      gpu_select(workspace.exec(), job);
    } else {
      cpu_select(CpuTeamsOn<Exec>(workspace), job);
    }
  }
}

}  // namespace detail

/// Sets each winners(i) to the index in `fitness` of the winner of a tournament. The earliest draw wins a tie, and NaN
/// loses to any number. Winner i depends on the fitness, the options and first_index + i alone.
///
/// The call needs no workspace and never waits. It throws std::invalid_argument if `fitness` is empty, the size is
/// below 1 or, without replacement, above the population, the greediness is outside [0, 1], the Views overlap, or an
/// index would not fit the type of `winners`.
template <class On, class Fitness, class Winners>
void tournament_select(On&& on, const Fitness& fitness, const Winners& winners, const TournamentOptions& options = {}) {
  using Number = detail::ElementOf<Fitness>;
  constexpr bool fits = detail::is_input<Fitness, 1> && detail::is_number<Number>;
  static_assert(fits,
                "tessel::tournament_select: fitness must be a rank-1 View of integers, float or double, unless a "
                "comparator is given");
  if constexpr (fits) {
    const detail::NumberComparator<Number> comparator{detail::strided<const Number>(fitness),
                                                      options.goal == Goal::minimize};
    detail::run_tournaments(on, fitness, winners, comparator, options);
  }
}

/// The same for elements of any type, which less(a, b) orders: the greatest is the best, or with Goal::minimize the
/// least. The comparator gets references into `fitness`, and nothing is copied.
template <class On, class Fitness, class Winners, class Less,
          class = std::enable_if_t<!std::is_convertible_v<Less, TournamentOptions>>>
void tournament_select(On&& on, const Fitness& fitness, const Winners& winners, const Less& less,
                       const TournamentOptions& options = {}) {
  using Individual = detail::ElementOf<Fitness>;
  constexpr bool fits =
      detail::is_input<Fitness, 1> && std::is_invocable_v<const Less&, const Individual&, const Individual&>;
  static_assert(fits, "tessel::tournament_select: the comparator must take two elements of a rank-1 View");
  if constexpr (fits) {
    const detail::UserComparator<Individual, std::decay_t<Less>> comparator{detail::strided<const Individual>(fitness),
                                                                            options.goal == Goal::minimize, less};
    detail::run_tournaments(on, fitness, winners, comparator, options);
  }
}

}  // namespace tessel
