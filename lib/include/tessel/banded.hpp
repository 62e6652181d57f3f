// LU factorisation with pivoting, and solves, for banded matrices in LAPACK's storage.
//
// `band` has n columns and at least 2 lower_width + upper_width + 1 rows, with A(i, j) at
// band(lower_width + upper_width + i - j, j). Its first lower_width rows need not be set: row swaps fill them. With
// rank 3 it is a batch, and every other View has the system's number as its first index too. Types, pivots and statuses
// are those of tessel/lu.hpp, and so is the arithmetic, within the band.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/banded/calls.hpp>
#include <tessel/detail/banded/in_kernel.hpp>
#include <tessel/lu.hpp>
#include <tessel/lu_options.hpp>

namespace tessel {

/// Overwrites `band` with its factors, as LAPACK's gbtrf does: U has lower_width + upper_width diagonals above the main
/// one, and the multipliers lie below it. Throws std::invalid_argument if a width is negative, or the shapes do not
/// agree.
template <class On, class Storage, class Pivots, class Status>
void banded_factor(On&& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                   const Status& status, const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::banded_factor");
  detail::banded::gbtrf(on, band, {lower_width, upper_width}, pivots, status, options.pivoting == Pivoting::partial);
}

/// Overwrites `b`, which is n or n x k, with the solution, given banded_factor's `band` and `pivots`. Its errors are
/// those of banded_factor and lu_solve, where pivot k must be one of the rows from k to k + lower_width. As there, bad
/// factors never give a finite solution.
template <class On, class Storage, class Pivots, class B>
void banded_solve(On&& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots, const B& b,
                  const LuSolveOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::banded_solve");
  detail::banded::gbtrs(on, band, {lower_width, upper_width}, pivots, b,
                        {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

/// banded_factor and banded_solve in one call, as LAPACK's gbsv, which never waits. The statuses are those of
/// tessel::solve. Throws as banded_factor does.
template <class On, class Storage, class Pivots, class B, class Status>
void banded_factor_and_solve(On&& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                             const B& b, const Status& status, const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::banded_factor_and_solve");
  detail::banded::gbsv(on, band, {lower_width, upper_width}, pivots, b, status, options.pivoting == Pivoting::partial);
}

// Within a user's kernel, as tessel/lu.hpp describes. banded_solve returns 0, the others the status, and
// each may return bad_arguments.
namespace team {

template <class Member, class Storage, class Pivots>
TESSEL_FUNCTION int banded_factor(const Member& member, const Storage& band, int lower_width, int upper_width,
                                  const Pivots& pivots, const LuOptions& options = {}) {
  return detail::banded::factor_band_by(detail::UserTeamGroup<Member>{member}, band, {lower_width, upper_width}, pivots,
                                        options.pivoting == Pivoting::partial);
}

template <class Member, class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_solve(const Member& member, const Storage& band, int lower_width, int upper_width,
                                 const Pivots& pivots, const B& b, const LuSolveOptions& options = {}) {
  return detail::banded::substitute_band_by(
      detail::UserTeamGroup<Member>{member}, band, {lower_width, upper_width}, pivots, b,
      {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

template <class Member, class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_factor_and_solve(const Member& member, const Storage& band, int lower_width, int upper_width,
                                            const Pivots& pivots, const B& b, const LuOptions& options = {}) {
  return detail::banded::solve_band_by(detail::UserTeamGroup<Member>{member}, band, {lower_width, upper_width}, pivots,
                                       b, options.pivoting == Pivoting::partial);
}

}  // namespace team

namespace thread {

template <class Storage, class Pivots>
TESSEL_FUNCTION int banded_factor(const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                                  const LuOptions& options = {}) {
  return detail::banded::factor_band_by(detail::SingleThread(), band, {lower_width, upper_width}, pivots,
                                        options.pivoting == Pivoting::partial);
}

template <class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_solve(const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                                 const B& b, const LuSolveOptions& options = {}) {
  return detail::banded::substitute_band_by(
      detail::SingleThread(), band, {lower_width, upper_width}, pivots, b,
      {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

template <class Storage, class Pivots, class B>
TESSEL_FUNCTION int banded_factor_and_solve(const Storage& band, int lower_width, int upper_width, const Pivots& pivots,
                                            const B& b, const LuOptions& options = {}) {
  return detail::banded::solve_band_by(detail::SingleThread(), band, {lower_width, upper_width}, pivots, b,
                                       options.pivoting == Pivoting::partial);
}

}  // namespace thread
}  // namespace tessel
