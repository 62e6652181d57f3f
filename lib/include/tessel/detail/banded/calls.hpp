// The calls of tessel/banded.hpp, under LAPACK's names. Each checks its arguments, and makes a job of them.
#pragma once

#include <tessel/detail/backend/divider.hpp>
#include <tessel/detail/banded/cpu.hpp>
#include <tessel/detail/banded/gpu/solve.hpp>
#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/lu/arguments.hpp>

namespace tessel::detail::banded {

/// Numbers the pivots of a batch in the order of memory.
struct PivotIsInBand {
  Matrices<const int> pivots;
  int lower;
  i64 line;
  Divider by_line;

  PivotIsInBand(i64 count, const Matrices<const int>& all, int lower_width)
      : pivots(all), lower(lower_width), line(all.interleaved() ? count : all.rows), by_line(max<i64>(line, 1)) {}

  TESSEL_FUNCTION bool operator()(i64 number) const {
    const i64 across = by_line.quotient(number);
    const i64 along = number - across * line;
    const auto k = static_cast<int>(pivots.interleaved() ? across : along);
    return can_be_pivot(pivots[pivots.interleaved() ? along : across](k, 0), k, pivots.rows, lower);
  }
};

template <class T, int Batched, class Storage, class Pivots, class Status>
lu::FactorJob<T> factor_job(const char* function, const lu::SystemArguments<Batched>& arguments, const Storage& band,
                            const lu::Band& widths, const Pivots& pivots, const Status& status, bool pivoting) {
  const auto a = checked_band(function, arguments.template take<T>("band", band), widths);
  return {arguments.count(),
          a,
          arguments.template take_pivots<int>(pivots, a),
          arguments.template take_each<int>("status", status),
          pivoting,
          within_order(widths, a.rows)};
}

/// Factors, and solves for b if that has columns.
template <class Exec, class T>
void run_factor_and_solve(Workspace<Exec>& workspace, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  if (job.count == 0 || job.a.rows == 0) {
    for_each_index(workspace, "tessel::lu::status", job.count, Zero<int>{job.status});
  } else if constexpr (is_gpu<Exec>) {
    gpu_banded_factor_and_solve(workspace, job, b);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_banded_factor_and_solve(teams, job, b);
  }
}

template <class Exec, class T>
void run_substitute(Workspace<Exec>& workspace, const lu::SubstituteJob<T>& job, bool conjugated) {
  if (job.count == 0 || job.b.rows == 0 || job.b.cols == 0) {
    return;
  }
  if constexpr (is_gpu<Exec>) {
    gpu_banded_substitute(workspace, job, conjugated);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_banded_substitute(teams, job, conjugated);
  }
}

template <class On, class Storage, class Pivots, class Status>
void gbtrf(On& on, const Storage& band, const lu::Band& widths, const Pivots& pivots, const Status& status,
           bool pivoting) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Storage, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool ints_fit = pivots_fit && Traits::template writes<Status, 0, int>;
  static_assert(
      Traits::writable,
      "tessel::banded_factor: band must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(
      ints_fit,
      "tessel::banded_factor: pivots and status must be writable Views of int, of one and two ranks less than band");
  static_assert(can_reach<Exec, Storage, Pivots, Status>,
                "tessel::banded_factor: the execution space cannot access band, pivots or status");
  if constexpr (Traits::writable && ints_fit) {
    using T = lu::ScalarOn<Exec, ElementOf<Storage>>;
    const char* const name = "banded_factor";
    const lu::SystemArguments<Traits::batched> arguments(name, "band", band);
    const auto job = factor_job<T>(name, arguments, band, widths, pivots, status, pivoting);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    banded::run_factor_and_solve(workspace, job, Matrices<T>{});
  }
}

template <class On, class Storage, class Pivots, class B>
void gbtrs(On& on, const Storage& band, const lu::Band& widths, const Pivots& pivots, const B& b,
           lu::Transposition how) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Storage, 2>;
  constexpr bool factors_fit = Traits::readable && Traits::template reads<Pivots, 1, int>;
  static_assert(factors_fit, "tessel::banded_solve: band and pivots must be as banded_factor takes them");
  static_assert(Traits::template solves<B>,
                "tessel::banded_solve: b must be a writable View of band's type, of band's rank or one less");
  static_assert(can_reach<Exec, Storage, Pivots, B>,
                "tessel::banded_solve: the execution space cannot access band, pivots or b");
  if constexpr (factors_fit && Traits::template solves<B>) {
    using T = lu::ScalarOn<Exec, ElementOf<Storage>>;
    const char* const name = "banded_solve";
    const lu::SystemArguments<Traits::batched> arguments(name, "band", band);
    const auto a = checked_band(name, arguments.template take<const T>("band", band), widths);
    const auto sides = arguments.template take_rows<T>("b", b, a.rows);
    const auto rows = arguments.template take_pivots<const int>(pivots, a);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    const i64 count = arguments.count();
    const int* const error_flag = validate(workspace, "tessel::validate::pivots", count * a.rows,
                                           PivotIsInBand(count, rows, widths.lower), DataFault::pivot_out_of_range);
    const lu::SubstituteJob<T> job{count,          how.transposed ? a.transposed() : a, rows, sides, {}, error_flag,
                                   how.transposed, within_order(widths, a.rows)};
    banded::run_substitute(workspace, job, how.conjugated);
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Storage, class Pivots, class B, class Status>
void gbsv(On& on, const Storage& band, const lu::Band& widths, const Pivots& pivots, const B& b, const Status& status,
          bool pivoting) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Storage, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool factors_fit = Traits::writable && pivots_fit && Traits::template writes<Status, 0, int>;
  static_assert(factors_fit,
                "tessel::banded_factor_and_solve: band, pivots and status must be as banded_factor takes them");
  static_assert(
      Traits::template solves<B>,
      "tessel::banded_factor_and_solve: b must be a writable View of band's type, of band's rank or one less");
  static_assert(can_reach<Exec, Storage, Pivots, B, Status>,
                "tessel::banded_factor_and_solve: the execution space cannot access band, pivots, b or status");
  if constexpr (factors_fit && Traits::template solves<B>) {
    using T = lu::ScalarOn<Exec, ElementOf<Storage>>;
    const char* const name = "banded_factor_and_solve";
    const lu::SystemArguments<Traits::batched> arguments(name, "band", band);
    const auto job = factor_job<T>(name, arguments, band, widths, pivots, status, pivoting);
    const auto sides = arguments.template take_rows<T>("b", b, job.a.rows);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    banded::run_factor_and_solve(workspace, job, sides);
  }
}

}  // namespace tessel::detail::banded
