// The calls of tessel/select.hpp, whose TournamentOptions is the `Options` here.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/select/cpu.hpp>
#include <tessel/detail/select/gpu.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <type_traits>

namespace tessel::detail::select {

template <class Options>
TournamentRule tournament_rule(const Options& options, i64 population) {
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

template <class On, class Fitness, class Winners, class Comparator, class Options>
void run_tournaments(On& on, const Fitness& fitness, const Winners& winners, const Comparator& comparator,
                     const Options& options) {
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
      for_each_index<random::tuning::DrawLoop>(workspace, "tessel::select::distinct", job.count,
                                               SelectDistinct<Comparator>{job}, tuning::cpu::grain(options.size));
    } else if constexpr (is_gpu<Exec>) {
      gpu_select(workspace.exec(), job);
    } else {
      cpu_select(CpuTeamsOn<Exec>(workspace), job);
    }
  }
}

template <class On, class Fitness, class Winners, class Options>
void by_number(On& on, const Fitness& fitness, const Winners& winners, const Options& options, bool minimize) {
  using Number = ElementOf<Fitness>;
  constexpr bool fits = is_input<Fitness, 1> && is_number<Number>;
  static_assert(fits,
                "tessel::tournament_select: fitness must be a rank-1 View of integers, float or double, unless a "
                "comparator is given");
  if constexpr (fits) {
    const NumberComparator<Number> comparator{strided<const Number>(fitness), minimize};
    run_tournaments(on, fitness, winners, comparator, options);
  }
}

template <class On, class Fitness, class Winners, class Less, class Options>
void by_comparator(On& on, const Fitness& fitness, const Winners& winners, const Less& less, const Options& options,
                   bool minimize) {
  using Individual = ElementOf<Fitness>;
  constexpr bool fits = is_input<Fitness, 1> && std::is_invocable_v<const Less&, const Individual&, const Individual&>;
  static_assert(fits, "tessel::tournament_select: the comparator must take two elements of a rank-1 View");
  if constexpr (fits) {
    const UserComparator<Individual, std::decay_t<Less>> comparator{strided<const Individual>(fitness), minimize, less};
    run_tournaments(on, fitness, winners, comparator, options);
  }
}

}  // namespace tessel::detail::select
