// LU factorisation with pivoting, and solves, for banded matrices in LAPACK's storage.
//
// `band` has n columns and at least 2 lower_width + upper_width + 1 rows, with A(i, j) at
// band(lower_width + upper_width + i - j, j). Its first lower_width rows need not be set: row exchanges fill them. With
// rank 3 it is a batch, and every other View has the system's number as its first index too. Types, pivots and statuses
// are those of tessel/lu.hpp, and so is the arithmetic, within the band.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/banded/gpu.hpp>
#include <tessel/detail/lu/in_kernel.hpp>

namespace tessel {
namespace detail {

TESSEL_FUNCTION bool holds_band(int rows, const Band& band) {
  return band.lower >= 0 && band.upper >= 0 && 2 * i64{band.lower} + band.upper < rows;
}

/// The n x n matrices whose bands are stored. Only entries within the band may be touched.
template <class T>
TESSEL_FUNCTION Matrices<T> unskewed(const Matrices<T>& storage, const Band& band) {
  return {{storage.cols > 0 ? &storage(band.lower + band.upper, 0) : storage.data, storage.cols, storage.cols,
           storage.row_stride, storage.col_stride - storage.row_stride},
          storage.stride};
}

template <class T>
Matrices<T> checked_band(const char* function, const Matrices<T>& storage, const Band& band) {
  if (band.lower < 0 || band.upper < 0) {
    throw_invalid(function, "the widths are ", band.lower, " and ", band.upper, ", but neither may be negative");
  }
  if (!holds_band(storage.rows, band)) {
    throw_invalid(function, "band has ", storage.rows, " rows, but widths of ", band.lower, " and ", band.upper,
                  " need ", 2 * i64{band.lower} + band.upper + 1);
  }
  return unskewed(storage, band);
}

template <class Group, class Storage, class Pivots>
TESSEL_FUNCTION int factor_band_by(const Group& group, const Storage& view, const Band& band, const Pivots& pivots,
                                   const LuOptions& options) {
  using Traits = SystemTraits<Storage, 2>;
  static_assert(Traits::writable && Traits::batched == 0 && Traits::template writes<Pivots, 1, int>,
                "tessel::banded_factor in a kernel takes a writable rank-2 View of float, double or Kokkos::complex, "
                "and a writable rank-1 View of int");
  const auto storage = matrices<ElementOf<Storage>, 0>(view);
  if (!holds_band(storage.rows, band) || static_cast<int>(pivots.extent(0)) != storage.cols) {
    return reject_arguments(group);
  }
  return with_subnormals([&] {
    return eliminate_band(group, unskewed(storage, band)[0], matrices<int, 0>(pivots).column(0),
                          options.pivoting == Pivoting::partial, band);
  });
}

template <class Group, class Storage, class Pivots, class B>
TESSEL_FUNCTION int substitute_band_by(const Group& group, const Storage& view, const Band& band, const Pivots& pivots,
                                       const B& b_view) {
  using Traits = SystemTraits<Storage, 2>;
  using T = ElementOf<Storage>;
  static_assert(
      Traits::readable && Traits::batched == 0 && Traits::template reads<Pivots, 1, int> && Traits::template solves<B>,
      "tessel::banded_solve in a kernel takes a rank-2 View of float, double or Kokkos::complex, a rank-1 "
      "View of int, and a writable View of the band's type, of rank 1 or 2");
  const auto storage = matrices<const T, 0>(view);
  const Matrix<T> b = matrices<T, 0>(b_view);
  if (!holds_band(storage.rows, band) || b.rows != storage.cols || !pivots_are_rows(pivots, b.rows)) {
    return reject_arguments(group);
  }
  return with_subnormals([&] {
    substitute_band(group, unskewed(storage, band)[0], matrices<const int, 0>(pivots).column(0), b, band);
    return 0;
  });
}

}  // namespace detail

/// Overwrites `band` with its factors, as LAPACK's gbtrf does: U has lower_width + upper_width diagonals above the main
/// one, and the multipliers lie below it. Throws std::invalid_argument if a width is negative, or the shapes do not
/// agree.
template <class On, class Storage, class Pivots, class Status>
void banded_factor(On&& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                   const Status& status, const LuOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<Storage, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool ints_fit = pivots_fit && Traits::template writes<Status, 0, int>;
  static_assert(
      Traits::writable,
      "tessel::banded_factor: band must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(
      ints_fit,
      "tessel::banded_factor: pivots and status must be writable Views of int, of one and two ranks less than band");
  static_assert(detail::can_reach<Exec, Storage, Pivots, Status>,
                "tessel::banded_factor: the execution space cannot access band, pivots or status");
  if constexpr (Traits::writable && ints_fit) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<Storage>>;
    const char* const name = "banded_factor";
    const detail::SystemArguments<Traits::batched> arguments(name, "band", band);
    const detail::Band widths{lower_width, upper_width};
    const auto a = detail::checked_band(name, arguments.template take<T>("band", band), widths);
    const detail::FactorJob<T> job{arguments.count(),
                                   a,
                                   arguments.template take_pivots<int>(pivots, a),
                                   arguments.template take_each<int>("status", status),
                                   options.pivoting == Pivoting::partial,
                                   widths};
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_gpu<Exec>) {
      detail::gpu_banded_factor(workspace.exec(), job);
    } else {
      detail::CpuTeamsOn<Exec> teams(workspace);
      detail::cpu_banded_factor(teams, job);
    }
  }
}

/// Overwrites `b`, which is n or n x k, with the solution, given banded_factor's `band` and `pivots`. Its errors are
/// those of banded_factor and lu_solve. As there, bad factors never give a finite solution.
template <class On, class Storage, class Pivots, class B>
void banded_solve(On&& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots, const B& b) {
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<Storage, 2>;
  constexpr bool factors_fit = Traits::readable && Traits::template reads<Pivots, 1, int>;
  static_assert(factors_fit, "tessel::banded_solve: band and pivots must be as banded_factor takes them");
  static_assert(Traits::template solves<B>,
                "tessel::banded_solve: b must be a writable View of band's type, of band's rank or one less");
  static_assert(detail::can_reach<Exec, Storage, Pivots, B>,
                "tessel::banded_solve: the execution space cannot access band, pivots or b");
  if constexpr (factors_fit && Traits::template solves<B>) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<Storage>>;
    const char* const name = "banded_solve";
    const detail::SystemArguments<Traits::batched> arguments(name, "band", band);
    const detail::Band widths{lower_width, upper_width};
    const auto a = detail::checked_band(name, arguments.template take<const T>("band", band), widths);
    const auto sides = arguments.template take_rows<T>("b", b, a.rows);
    const auto rows = arguments.template take_pivots<const int>(pivots, a);
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    const detail::SubstituteJob<T> job{arguments.count(),
                                       a,
                                       rows,
                                       sides,
                                       {},
                                       detail::validate_pivots(workspace, arguments.count(), rows),
                                       false,
                                       widths};
    if constexpr (detail::is_gpu<Exec>) {
      detail::gpu_banded_substitute(workspace.exec(), job);
    } else {
      detail::CpuTeamsOn<Exec> teams(workspace);
      detail::cpu_banded_substitute(teams, job);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

// Within a user's kernel, as tessel/lu/dense_in_kernel.hpp describes. A factor returns the status, a solve 0, and
// either may return bad_arguments.
namespace team {

template <class Member, class Storage, class Pivots>
TESSEL_FUNCTION int banded_factor(const Member& member, const Storage& band, int lower_width, int upper_width,
                                  const Pivots& pivots, const LuOptions& options = {}) {
  return detail::factor_band_by(detail::UserTeamGroup<Member>{member}, band, {lower_width, upper_width}, pivots,
                                options);
}

template <class Member, class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_solve(const Member& member, const Storage& band, int lower_width, int upper_width,
                                 const Pivots& pivots, const B& b) {
  return detail::substitute_band_by(detail::UserTeamGroup<Member>{member}, band, {lower_width, upper_width}, pivots, b);
}

}  // namespace team

namespace thread {

template <class Storage, class Pivots>
TESSEL_FUNCTION int banded_factor(const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                                  const LuOptions& options = {}) {
  return detail::factor_band_by(detail::SingleThread(), band, {lower_width, upper_width}, pivots, options);
}

template <class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_solve(const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                                 const B& b) {
  return detail::substitute_band_by(detail::SingleThread(), band, {lower_width, upper_width}, pivots, b);
}

}  // namespace thread
}  // namespace tessel
