// The workloads of the sums, scans, selections, binning and deposition.
#pragma once

#include <tessel/tessel.hpp>

#include "check/workload.hpp"

namespace tessel::own {

struct AddSquare {
  View<double*> x;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& terms, Sum& squares) const {
    terms += x(i);
    squares += x(i) * x(i);
  }
};

inline void sum_exactly(const Reference& exec, Outputs& out) {
  const Context context(exec);
  const auto x = drawn<double*>(1000, 2500);
  double terms = 0;
  double squares = 0;
  parallel_sum(context, "squares", x.size(), AddSquare{x}, terms, squares);
  out.add("squares", terms + squares);
  const auto total = unwritten<double>("total");
  sum(context, x, total);
  out.add("sum", total);
  out.add("dot", dot(context, x, x));
  out.add("integers", sum(context, drawn<int*>(1000, 5000)));
  out.add("by many teams", sum(context, drawn<double*>(1000, 40000)));
  out.add("digest", digest(context, x));
}

inline void scan_terms(const Reference& exec, Outputs& out) {
  const auto reals = drawn<double*>(1000, 9000);
  const auto counts = drawn<std::int64_t*>(1000, 9000);
  inclusive_scan(exec, reals, reals);
  exclusive_scan(exec, counts, counts);
  out.add("reals", reals);
  out.add("counts", counts);
}

struct IsSmall {
  View<double**> rows;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return rows(i, 0) < 600; }
};

inline void select_rows(const Reference& exec, Outputs& out) {
  const auto rows = drawn<double**>(1000, 9000, 2);
  const auto copies = drawn<double**>(1, 9000, 2);
  out.add("copied", copy_if(exec, IsSmall{rows}, rows, copies));
  out.add("kept", remove_if(exec, IsSmall{rows}, rows));
  out.add("copies", copies);
  out.add("rows", rows);
}

inline void reduce_segments(const Reference& exec, Outputs& out) {
  const auto values = drawn<double*>(1000, 9000);
  const auto offsets = unwritten<int*>("offsets", 101);
  const auto keys = unwritten<int*>("keys", values.size());
  for (int s = 0; s <= 100; ++s) {
    offsets(s) = s < 100 ? s * s / 2 : 9000;
  }
  for (int i = 0; i < 9000; ++i) {
    keys(i) = std::min(i / 7, 700);
  }
  const auto sums = unwritten<double*>("sums", 100);
  const auto run_sums = unwritten<double*>("run sums", 701);
  segmented_reduce(exec, offsets, values, sums);
  out.add("runs", reduce_by_key(exec, keys, values, unwritten<int*>("names", 701), run_sums));
  out.add("sums", sums);
  out.add("run sums", run_sums);
}

struct SumAndScanColumn {
  View<double**> columns;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Reference>::member_type& member) const {
    const auto column = Kokkos::subview(columns, Kokkos::ALL, member.league_rank());
    const double sum = team::sum(member, column.size(), [&](std::int64_t i) { return column(i); });
    team::inclusive_scan(
        member, column.size(), [&](std::int64_t i) { return column(i) / sum; }, column);
    Kokkos::single(Kokkos::PerTeam(member), [&] { column(column.size() - 1) = 1; });
  }
};

inline void sum_in_teams(const Reference& exec, Outputs& out) {
  const auto columns = drawn<double**>(1000, 300, 2);
  Kokkos::parallel_for("columns", Kokkos::TeamPolicy<Reference>(exec, 2, 3, exec.options().lanes),
                       SumAndScanColumn{columns});
  out.add("columns", columns);
}

template <int Rows, int Columns, int Cells>
void bin_rows(const Reference& exec, Outputs& out) {
  const auto rows = drawn<double**>(1000, Rows, Columns);
  const auto offsets = unwritten<int*>("offsets", Cells + 1);
  bin_by_key(exec, drawn<int*>(Cells, Rows), offsets, rows);
  out.add("rows", rows);
  out.add("offsets", offsets);
}

struct DepositWeight {
  ScatterSums<1, Reference> sums;

  KOKKOS_FUNCTION void operator()(int i) const { sums.access()(i % 9) += 1.0 / (i + 1); }
  KOKKOS_FUNCTION void operator()(std::int64_t i, ScatterSums<1, Reference>::Accumulator& grid_of) const {
    grid_of(i % 9) -= 2.0 / static_cast<double>(i + 2);
  }
};

inline void deposit_weights(const Reference& exec, Outputs& out) {
  const auto grid = drawn<double*>(1000, 9);
  const ScatterSums sums(exec, grid, 1);
  Kokkos::parallel_for("deposit", Kokkos::RangePolicy<Reference>(exec, 0, 300), DepositWeight{sums});
  parallel_deposit(exec, "deposit by teams", 600, DepositWeight{sums}, sums);
  sums.contribute(exec, grid);
  out.add("grid", grid);
  const auto drained = drawn<double*>(1000, 9);
  sums.drain(exec, drained);
  out.add("drained", drained);
}

}  // namespace tessel::own
