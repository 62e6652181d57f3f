// Tournament selection from a population that is spread over the ranks.
#pragma once

#include <tessel/detail/mpi/select_calls.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/select.hpp>

namespace tessel::mpi {

/// As tessel::tournament_select on the fitness of all ranks, for the winners of all ranks. A winner is an index into
/// the whole population, which mpi::gather takes. Ranks may differ in both lengths, but not in the options.
///
/// Throws std::invalid_argument as that call does, and if the ranks differ in the options or the type of fitness.
template <class On, class Fitness, class Winners>
void tournament_select(On&& on, Communicator& comm, const Fitness& fitness, const Winners& winners,
                       const TournamentOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::mpi::tournament_select");
  detail::mpi::select_winners(on, comm, fitness, winners, options, options.goal == Goal::minimize, comm.rank());
}

}  // namespace tessel::mpi
