// Histograms and exact sums of the samples of all ranks. They are public through tessel/mpi.hpp.
//
// Each takes what the call of the same name in tessel/histogram.hpp or sums.hpp takes, and gives every rank the whole
// result. Ranks must have the same bins. With `accumulate`, each adds that result to what its own output holds.
#pragma once

#include <limits>
#include <tessel/detail/mpi/tables.hpp>
#include <tessel/histogram.hpp>
#include <tessel/sums.hpp>

namespace tessel::mpi {

template <class On, class Samples, class Bins, class Counts>
void histogram(On&& on, Communicator& comm, const Samples& samples, const Bins& bins, const Counts& counts,
               const HistogramOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::histogram_fits<Exec, Samples, Bins, Counts>()) {
    detail::ranks::Collective call(comm, "mpi::histogram");
    auto&& workspace = detail::workspace_of(on);
    detail::ranks::RankTables<Exec> tables(call, workspace, detail::ranks::Summand::count, options);
    detail::PointsJob job{};
    call.attempt([&] {
      job = detail::counting_job<Exec>(call.function(), samples, bins, counts, options);
      tables.prepare(job.points, job.counts.table.size);
      detail::count_samples(workspace, {job.points, {tables.counts()}, false}, samples, bins);
    });
    call.agree();
    const detail::i64 total = detail::ranks::starts_of(call.network(), job.points.n).back();
    call.attempt([&] { detail::require_countable<detail::ElementOf<Counts>>(call.function(), total); });
    call.agree();
    tables.sum(job.counts.table);
    workspace.exec().fence();
  }
}

template <class On, class Samples, class Weights, class Bins, class Sums>
void weighted_histogram(On&& on, Communicator& comm, const Samples& samples, const Weights& weights, const Bins& bins,
                        const Sums& sums, const HistogramOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::weighted_histogram_fits<Exec, Samples, Weights, Bins, Sums>()) {
    detail::ranks::Collective call(comm, "mpi::weighted_histogram");
    auto&& workspace = detail::workspace_of(on);
    detail::ranks::RankTables<Exec> tables(call, workspace, detail::ranks::Summand::exact_sum, options);
    detail::ranks::weigh_across(call, workspace, tables, static_cast<detail::i64>(sums.size()), [&] {
      return detail::weighing_job<Exec>(call.function(), samples, weights, bins, sums, options);
    });
    if constexpr (detail::is_exact_sums<Sums>) {
      if (!options.accumulate) {
        detail::clear_sums(workspace, detail::SumsAccess::table(sums));
      }
      detail::merge_sums(workspace, tables.sums(), detail::SumsAccess::table(sums));
    } else {
      detail::round_sums(workspace, tables.sums(), detail::table_of(sums), options.accumulate);
    }
    workspace.exec().fence();
  }
}

/// Returns the exact sum of the values of all ranks, rounded once to their type.
template <class On, class Values>
[[nodiscard]] detail::ElementOf<Values> sum(On&& on, Communicator& comm, const Values& values) {
  using Exec = detail::SpaceOf<On>;
  using Real = detail::ElementOf<Values>;
  constexpr bool fits = detail::is_input<Values, 1> && detail::is_real<Real>;
  static_assert(fits, "tessel::mpi::sum: values must be a rank-1 View of float or double");
  static_assert(detail::can_reach<Exec, Values>, "tessel::mpi::sum: the execution space cannot access values");
  Real total{};
  if constexpr (fits) {
    detail::ranks::Collective call(comm, "mpi::sum");
    auto&& workspace = detail::workspace_of(on);
    detail::ranks::RankTables<Exec> tables(call, workspace, detail::ranks::Summand::exact_sum);
    detail::ranks::weigh_across(call, workspace, tables, 1, [&] { return detail::summing_job(values); });
    detail::round_sums(workspace, tables.sums(), {tables.spare_word(), sizeof total}, false);
    tables.device().download(&total, tables.spare_word(), sizeof total);
  }
  return total;
}

/// Replaces each of the sums, on every rank, by its exact total over the ranks. Throws std::invalid_argument if the
/// tables differ in size.
template <class On, class Space>
void merge(On&& on, Communicator& comm, const ExactSums<Space>& sums) {
  using Exec = detail::SpaceOf<On>;
  static_assert(Kokkos::SpaceAccessibility<Exec, typename Space::memory_space>::accessible,
                "tessel::mpi::merge: the execution space cannot access the table");
  detail::ranks::Collective call(comm, "mpi::merge");
  auto&& workspace = detail::workspace_of(on);
  detail::ranks::DeviceOn<Exec> device(workspace);
  const detail::ExactTable table = detail::SumsAccess::table(sums);
  call.require_same("the number of sums", detail::ranks::Digest().add(table.size));
  call.attempt([&] { detail::report_stray_weights(workspace, table); });
  call.take_faults(workspace);
  call.attempt(
      [&] { detail::ranks::reserve_sum(call.network(), device, detail::ranks::Summand::exact_sum, table.size); });
  call.agree();
  detail::ranks::sum_across(call.network(), device, detail::ranks::Summand::exact_sum, table.words, table.size);
}

}  // namespace tessel::mpi
