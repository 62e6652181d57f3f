// The calls of tessel/mpi/histogram.hpp.
#pragma once

#include <tessel/detail/histogram/calls.hpp>
#include <tessel/detail/mpi/tables.hpp>

namespace tessel::detail::mpi {

template <class On, class Samples, class Bins, class Counts>
void count_samples_across(On& on, tessel::mpi::Communicator& comm, const Samples& samples, const Bins& bins,
                          const Counts& counts, const histogram::OutliersOutput& outliers, bool accumulate) {
  using Exec = SpaceOf<On>;
  if constexpr (histogram::histogram_fits<Exec, Samples, Bins, Counts>()) {
    Collective call(comm, "mpi::histogram");
    auto&& workspace = workspace_of(on);
    RankTables<Exec> tables(call, workspace, Summand::count, outliers.table, accumulate);
    histogram::PointsJob job{};
    call.attempt([&] {
      job = histogram::counting_job<Exec>(call.function(), samples, bins, counts, outliers, accumulate);
      tables.prepare(job.points, job.counts.table.size);
      histogram::count_samples(workspace, {job.points, {tables.counts()}, false}, samples, bins);
    });
    call.agree();
    const i64 total = starts_of(call.network(), job.points.n).back();
    call.attempt([&] { histogram::require_countable<ElementOf<Counts>>(call.function(), total); });
    call.agree();
    tables.sum(job.counts.table);
    workspace.exec().fence();
  }
}

template <class On, class Samples, class Weights, class Bins, class Sums>
void weigh_samples_across(On& on, tessel::mpi::Communicator& comm, const Samples& samples, const Weights& weights,
                          const Bins& bins, const Sums& sums, const histogram::OutliersOutput& outliers,
                          bool accumulate) {
  using Exec = SpaceOf<On>;
  if constexpr (histogram::weighted_histogram_fits<Exec, Samples, Weights, Bins, Sums>()) {
    Collective call(comm, "mpi::weighted_histogram");
    auto&& workspace = workspace_of(on);
    RankTables<Exec> tables(call, workspace, Summand::exact_sum, outliers.table, accumulate);
    weigh_across(call, workspace, tables, static_cast<i64>(sums.size()), [&] {
      return histogram::weighing_job<Exec>(call.function(), samples, weights, bins, sums, outliers);
    });
    if constexpr (histogram::is_exact_sums<Sums>) {
      if (!accumulate) {
        histogram::clear_sums(workspace, histogram::SumsAccess::table(sums));
      }
      histogram::merge_sums(workspace, tables.sums(), histogram::SumsAccess::table(sums));
    } else {
      histogram::round_sums(workspace, tables.sums(), histogram::table_of(sums), accumulate);
    }
    workspace.exec().fence();
  }
}

template <class On, class Space>
void merge_across(On& on, tessel::mpi::Communicator& comm, const ExactSums<Space>& sums) {
  using Exec = SpaceOf<On>;
  static_assert(Kokkos::SpaceAccessibility<Exec, typename Space::memory_space>::accessible,
                "tessel::mpi::merge: the execution space cannot access the table");
  Collective call(comm, "mpi::merge");
  auto&& workspace = workspace_of(on);
  DeviceOn<Exec> device(workspace);
  const histogram::ExactTable table = histogram::SumsAccess::table(sums);
  call.require_same("the number of sums", Digest().add(table.size));
  call.attempt([&] { histogram::report_stray_weights(workspace, table); });
  call.take_faults(workspace);
  call.attempt([&] { reserve_sum(call.network(), device, Summand::exact_sum, table.size); });
  call.agree();
  histogram::settle(table);
  sum_across(call.network(), device, Summand::exact_sum, table.words, table.size);
}

}  // namespace tessel::detail::mpi
