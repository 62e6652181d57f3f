// The workloads of the kernels that run between the exchanges of the calls across ranks. They need no MPI.
#pragma once

#include <numeric>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/detail/mpi/store_counts.hpp>
#include <tessel/detail/mpi/tournaments.hpp>
#include <tessel/tessel.hpp>

#include "check/own_step_workloads.hpp"

namespace tessel::own {

inline void work_between_exchanges(const Reference& exec, Outputs& out) {
  using detail::any_integers;
  const int n = 300;
  detail::Workspace<Reference> workspace(exec);
  detail::mpi::DeviceOn<Reference> device(workspace);
  const auto draws = unwritten<std::int64_t*>("draws", 2 * n);
  const auto scores = unwritten<float*>("scores", 2 * n);
  const auto winners = unwritten<int*>("winners", n);
  const auto fitness = drawn<float*>(1000, 50);
  detail::mpi::SelectorOn<Reference, float> selector(
      workspace, {detail::select::tournament_rule(TournamentOptions(), 50), true, false}, any_integers(winners));
  selector.draw(0, n, draws.data());
  device.run(detail::permute::slabs_of(detail::views_of(fitness), detail::views_of(scores)),
             {2 * n, any_integers(draws)});
  selector.decide(0, n, scores.data());

  const auto keys = unwritten<std::uint32_t*>("keys", n);
  const auto probes = unwritten<detail::mpi::Probe*>("probes", 1);
  probes(0) = {20, 0, n};
  device.run(detail::mpi::MoveIntegers{{}, {}, 0, any_integers(draws), {}}, n);
  const auto starts = unwritten<detail::i64*>("starts", 41);
  std::iota(starts.data(), starts.data() + starts.size(), 0);
  device.run(detail::mpi::FindRank{any_integers(draws), starts.data(), 40, keys.data()}, n);
  detail::mpi::SorterOn<Reference, detail::sort::IntegerOrder<detail::u32>, false>(workspace, {})
      .answer(keys.data(), probes.data(), draws.data(), 1);
  const detail::mpi::StoreCounts store{reinterpret_cast<const detail::u64*>(draws.data()),
                                       detail::histogram::table_of(winners), true};
  detail::mpi::check_counts(workspace, store);
  detail::mpi::store_counts(workspace, store);
  const ExactSums sums(exec, 2);
  detail::histogram::report_stray_weights(workspace, detail::histogram::SumsAccess::table(sums));
  out.add("winners", winners);
}

inline void move_leavers(const Reference& exec, Outputs& out) {
  const int n = 700;
  detail::Workspace<Reference> workspace(exec);
  detail::mpi::DeviceOn<Reference> device(workspace);
  const auto ranks = drawn<int*>(5, n);
  const detail::mpi::Destinations destinations{detail::any_integers(ranks), 5, 2};
  out.add("to the first", device.count_leavers(destinations, n)[0]);

  const auto listed = unwritten<int*>("leavers", n);
  const detail::AnyIntegers leavers = detail::any_integers(listed);
  const detail::i64 leaving = device.list({destinations, destinations.own, false}, n, leavers, n);
  const auto keys = unwritten<std::uint32_t*>("keys", leaving);
  device.run(detail::mpi::FetchKeys{destinations, leavers, keys.data()}, leaving);

  const auto rows = drawn<double**>(1000, n, 3);
  const auto packed = unwritten<double**>("packed", leaving, 3);
  const auto words_of = [](const auto& view) {
    return detail::permute::WordGrid{reinterpret_cast<char*>(view.data()), 0, 8 * static_cast<int>(view.stride(1))};
  };
  const detail::mpi::Move move{{words_of(rows), words_of(packed), 3, 8}, {leavers, 1, {8}}, {{}, 1, {8}}};
  device.run(detail::mpi::Moves{move}, leaving);
  out.add("keys", keys);
  out.add("packed", packed);
}

/// The first six sums are ghosts of the last three, two of each.
inline void add_ghosts(const Reference& exec, Outputs& out) {
  const auto grid = drawn<double*>(1000, 9);
  const ScatterSums sums(exec, grid, 1);
  parallel_deposit(exec, "deposit by teams", 100, DepositWeight{sums}, sums);
  const auto owners = unwritten<int*>("owners", 6);
  for (int ghost = 0; ghost < 6; ++ghost) {
    owners(ghost) = 6 + ghost % 3;
  }
  detail::Workspace<Reference> workspace(exec);
  detail::mpi::DeviceOn<Reference> device(workspace);
  const detail::scatter::Table& table = detail::scatter::SumsAccess::table(sums);
  const auto steps = unwritten<detail::Wide*>("steps", 6);
  device.run(detail::mpi::TakeSums{{table, {{}, 1, {1}}}, steps.data()}, 6);
  device.run(detail::mpi::AddSums{{table, {detail::any_integers(owners), 1, {1}}}, steps.data()}, 6);
  sums.contribute(exec, grid);
  out.add("grid", grid);
}

}  // namespace tessel::own
