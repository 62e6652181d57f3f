// LU factorisation and solves for dense matrices of float, double or their Kokkos::complex, in any layout.
//
// `a` is one matrix, or has rank 3 for a batch. Every other View then has the system's number as its first index too.
//
// The result is that of plain elimination. For k = 0, 1, ...: the pivot is the first entry of largest magnitude
// (|re| + |im|; NaN is largest); l = a / pivot, skipped if the pivot is zero; each later entry becomes fma(-l, u, a).
// Substitution goes by columns, forward ascending and backward descending, with the same fma.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/lu/calls.hpp>
#include <tessel/detail/lu/in_kernel.hpp>
#include <tessel/lu_options.hpp>

namespace tessel {

/// Overwrites the m x n matrix `a` with its factors: U on and above the diagonal, and below it L, whose unit diagonal
/// is implied. pivots(k), for k below min(m, n), becomes the 0-based row that was swapped with row k.
///
/// `status` holds an int for each system: 0, or the 1-based place of the first zero or non-finite pivot. That is no
/// rank test: rounding can leave a singular matrix a tiny pivot, which lu_condition finds. Throws std::invalid_argument
/// if the shapes do not agree.
template <class On, class A, class Pivots, class Status>
void lu_factor(On&& on, const A& a, const Pivots& pivots, const Status& status, const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::lu_factor");
  detail::lu::getrf(on, a, pivots, status, options.pivoting == Pivoting::partial);
}

/// Overwrites `b`, which is n or n x k, with the solution of A x = b, given lu_factor's `a` and `pivots` for A. If
/// lu_factor's status was not 0, each column gets an entry that is not finite.
///
/// Throws std::invalid_argument if the shapes do not agree. A pivot that is not a row of `a` leaves `b` alone and makes
/// Context::wait throw std::runtime_error; with a bare instance, this call waits and throws.
template <class On, class A, class Pivots, class B>
void lu_solve(On&& on, const A& a, const Pivots& pivots, const B& b, const LuSolveOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::lu_solve");
  detail::lu::getrs(on, a, pivots, b,
                    {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

/// lu_factor and lu_solve in one call: `a` becomes its factors and `b` the solution.
///
/// A status is lu_factor's, or n + 1 if the pivots were good but the solution is not finite. Unless it is 0, that
/// system's `b` is overwritten with no solution. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class B, class Status>
void solve(On&& on, const A& a, const B& b, const Status& status, const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::solve");
  detail::lu::gesv(on, a, b, status, options.pivoting == Pivoting::partial);
}

/// Copies the factors of an m x n matrix apart: `l` is m x min(m, n), and `u` is min(m, n) x n. Their zeros and L's
/// ones are written too. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class L, class U>
void lu_unpack(On&& on, const A& a, const L& l, const U& u) {
  const detail::ProfilingRegion region("tessel::lu_unpack");
  detail::lu::unpack(on, a, l, u);
}

/// Gives each system's determinant as sign * exp(log_magnitude), from lu_factor's `a` and `pivots`. The sign has a's
/// type and magnitude 1, and the logarithm is real. A zero pivot gives 0 and -infinity, and one that is not finite
/// gives NaN, as does an entry of `pivots` that is not a row. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class Pivots, class Sign, class Log>
void lu_log_determinant(On&& on, const A& a, const Pivots& pivots, const Sign& sign, const Log& log_magnitude) {
  const detail::ProfilingRegion region("tessel::lu_log_determinant");
  detail::lu::log_determinant(on, a, pivots, sign, log_magnitude);
}

/// Gives each m x n matrix's 1-norm, the largest sum of the moduli in a column, which lu_condition needs. Call it
/// before `a` is factored. `norm` has a's real type. It is NaN if an entry is. Throws std::invalid_argument if the
/// shapes do not agree.
template <class On, class A, class Norm>
void one_norm(On&& on, const A& a, const Norm& norm) {
  const detail::ProfilingRegion region("tessel::one_norm");
  detail::lu::lange(on, a, norm);
}

/// The same for one matrix. It waits, and returns the norm.
template <class On, class A>
[[nodiscard]] detail::RealOf<detail::ElementOf<A>> one_norm(On&& on, const A& a) {
  const detail::ProfilingRegion region("tessel::one_norm");
  return detail::lu::lange(on, a);
}

/// Estimates each matrix's reciprocal condition number, 1 / (|A| |A^-1|) in the 1-norm, as LAPACK's gecon does. `a` has
/// A's factors, and `norm` its one_norm: a View, or for one matrix a number. `rcond` has a's real type.
///
/// But for rounding the estimate is not below the true value, and it is seldom over three times that. One below the
/// type's epsilon says that A is singular to working precision. It is 0 if a pivot is zero, if the norm or a factor is
/// not finite, or if a solve overflows; but NaN if the norm is NaN, or a View holds a negative one.
/// Throws std::invalid_argument if the shapes do not agree, or if `norm` is a negative number.
template <class On, class A, class Norm, class Rcond>
void lu_condition(On&& on, const A& a, const Norm& norm, const Rcond& rcond) {
  const detail::ProfilingRegion region("tessel::lu_condition");
  detail::lu::gecon(on, a, norm, rcond);
}

/// The same for one matrix. It waits, and returns the estimate.
template <class On, class A, class Norm>
[[nodiscard]] detail::RealOf<detail::ElementOf<A>> lu_condition(On&& on, const A& a, const Norm& norm) {
  const detail::ProfilingRegion region("tessel::lu_condition");
  return detail::lu::gecon(on, a, norm);
}

// Within a user's kernel. A `team::` form is called by every thread and lane of the team, after a barrier if other
// threads wrote its input. It ends with a barrier, and gives all the status. A `thread::` form gives the same bits from
// one thread. Neither needs workspace. The Views are of one system, in any memory that the kernel can reach. On the
// host they keep subnormal numbers, even if the calling thread flushes them to zero.

namespace team {

/// tessel::lu_factor. Returns the status, or bad_arguments.
template <class Member, class A, class Pivots>
TESSEL_FUNCTION int lu_factor(const Member& member, const A& a, const Pivots& pivots, const LuOptions& options = {}) {
  return detail::lu::factor_by(detail::UserTeamGroup<Member>{member}, a, pivots, options.pivoting == Pivoting::partial);
}

/// tessel::lu_solve. Returns 0, or bad_arguments.
template <class Member, class A, class Pivots, class B>
TESSEL_FUNCTION int lu_solve(const Member& member, const A& a, const Pivots& pivots, const B& b,
                             const LuSolveOptions& options = {}) {
  return detail::lu::substitute_by(detail::UserTeamGroup<Member>{member}, a, pivots, b,
                                   {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

/// tessel::solve. Returns the status, or bad_arguments.
template <class Member, class A, class B>
TESSEL_FUNCTION int solve(const Member& member, const A& a, const B& b, const LuOptions& options = {}) {
  return detail::lu::solve_by(detail::UserTeamGroup<Member>{member}, a, b, options.pivoting == Pivoting::partial);
}

}  // namespace team

namespace thread {

template <class A, class Pivots>
TESSEL_FUNCTION int lu_factor(const A& a, const Pivots& pivots, const LuOptions& options = {}) {
  return detail::lu::factor_by(detail::SingleThread(), a, pivots, options.pivoting == Pivoting::partial);
}

template <class A, class Pivots, class B>
TESSEL_FUNCTION int lu_solve(const A& a, const Pivots& pivots, const B& b, const LuSolveOptions& options = {}) {
  return detail::lu::substitute_by(detail::SingleThread(), a, pivots, b,
                                   {options.transpose != Transpose::none, options.transpose == Transpose::conjugate});
}

template <class A, class B>
TESSEL_FUNCTION int solve(const A& a, const B& b, const LuOptions& options = {}) {
  return detail::lu::solve_by(detail::SingleThread(), a, b, options.pivoting == Pivoting::partial);
}

}  // namespace thread

}  // namespace tessel
