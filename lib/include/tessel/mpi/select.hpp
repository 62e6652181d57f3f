// Tournament selection from a population that is spread over the ranks. It is public through tessel/mpi.hpp.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/detail/mpi/tournaments.hpp>
#include <tessel/select.hpp>

namespace tessel::mpi {

/// As tessel::tournament_select on the fitness of all ranks, for the winners of all ranks. A winner is an index into
/// the whole population, which mpi::gather takes. Ranks may differ in both lengths, but not in the options.
///
/// Throws std::invalid_argument as that call does, and if the ranks differ in the options or the type of fitness.
template <class On, class Fitness, class Winners>
void tournament_select(On&& on, Communicator& comm, const Fitness& fitness, const Winners& winners,
                       const TournamentOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Number = detail::ElementOf<Fitness>;
  constexpr bool fitness_fits = detail::is_input<Fitness, 1> && detail::is_number<Number>;
  constexpr bool winners_fit = detail::holds_integers<Winners> && detail::is_output<Winners, 1>;
  static_assert(fitness_fits,
                "tessel::mpi::tournament_select: fitness must be a rank-1 View of integers, float or double");
  static_assert(winners_fit, "tessel::mpi::tournament_select: winners must be a writable rank-1 View of integers");
  static_assert(detail::can_reach<Exec, Fitness, Winners>,
                "tessel::mpi::tournament_select: the execution space cannot access fitness or winners");
  if constexpr (fitness_fits && winners_fit) {
    detail::ranks::Collective call(comm, "mpi::tournament_select");
    auto&& workspace = detail::workspace_of(on);
    call.take_faults(workspace);
    call.require_same("the type of fitness",
                      detail::ranks::Digest().add(sizeof(Number), detail::number_class<Number>()));
    call.require_same("the options",
                      detail::ranks::Digest().add(options.size, options.greediness, options.seed, options.generation,
                                                  options.goal, options.replacement, options.first_index));
    call.agree();
    const std::vector<detail::i64> individuals = detail::ranks::starts_of(call.network(), detail::length(fitness));
    const std::vector<detail::i64> tournaments = detail::ranks::starts_of(call.network(), detail::length(winners));
    detail::TournamentRule rule{};
    call.attempt([&] {
      rule = detail::tournament_rule(options, individuals.back());
      detail::require_indexable<detail::ElementOf<Winners>>(call.function(), "winners", "the population",
                                                            individuals.back());
      detail::require_disjoint(call.function(), "fitness", fitness, "winners", winners);
    });
    call.agree();
    rule.first_index += tournaments[comm.rank()];

    detail::ranks::DeviceOn<Exec> device(workspace);
    detail::ranks::RankSorter<Exec> sorter(workspace, {});
    detail::ranks::SelectorOn<Exec, detail::Canonical<Number>> selector(
        workspace, {rule, options.replacement, options.goal == Goal::minimize}, detail::any_integers(winners));
    detail::ranks::select_across(call, device, sorter, selector, detail::row_array(fitness), individuals, tournaments);
  }
}

}  // namespace tessel::mpi
