// The call of tessel/mpi/select.hpp, whose TournamentOptions is the `Options` here.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/detail/mpi/tournaments.hpp>
#include <tessel/detail/select/calls.hpp>
#include <vector>

namespace tessel::detail::mpi {

template <class On, class Fitness, class Winners, class Options>
void select_winners(On& on, tessel::mpi::Communicator& comm, const Fitness& fitness, const Winners& winners,
                    const Options& options, bool minimize, int rank) {
  using Exec = SpaceOf<On>;
  using Number = ElementOf<Fitness>;
  constexpr bool fitness_fits = is_input<Fitness, 1> && is_number<Number>;
  constexpr bool winners_fit = holds_integers<Winners> && is_output<Winners, 1>;
  static_assert(fitness_fits,
                "tessel::mpi::tournament_select: fitness must be a rank-1 View of integers, float or double");
  static_assert(winners_fit, "tessel::mpi::tournament_select: winners must be a writable rank-1 View of integers");
  static_assert(can_reach<Exec, Fitness, Winners>,
                "tessel::mpi::tournament_select: the execution space cannot access fitness or winners");
  if constexpr (fitness_fits && winners_fit) {
    Collective call(comm, "mpi::tournament_select");
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    call.require_same("the type of fitness", Digest().add(sizeof(Number), number_class<Number>()));
    call.require_same("the options", Digest().add(options.size, options.greediness, options.seed, options.generation,
                                                  options.goal, options.replacement, options.first_index));
    call.agree();
    const std::vector<i64> individuals = starts_of(call.network(), length(fitness));
    const std::vector<i64> tournaments = starts_of(call.network(), length(winners));
    select::TournamentRule rule{};
    call.attempt([&] {
      rule = select::tournament_rule(options, individuals.back());
      require_indexable<ElementOf<Winners>>(call.function(), "winners", "the population", individuals.back());
      require_disjoint(call.function(), "fitness", fitness, "winners", winners);
    });
    call.agree();
    rule.first_index += tournaments[rank];

    DeviceOn<Exec> device(workspace);
    RankSorter<Exec> sorter(workspace, {});
    SelectorOn<Exec, Canonical<Number>> selector(workspace, {rule, options.replacement, minimize},
                                                 any_integers(winners));
    select_across(call, device, sorter, selector, row_array(fitness), individuals, tournaments);
  }
}

}  // namespace tessel::detail::mpi
