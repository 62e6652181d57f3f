// LU factorisation and solves for dense matrices of float, double or their Kokkos::complex, in any layout.
//
// `a` is one matrix, or has rank 3 for a batch. Every other View then has the system's number as its first index too.
//
// The result is that of plain elimination. For k = 0, 1, ...: the pivot is the first entry of largest magnitude
// (|re| + |im|; NaN is largest); l = a / pivot, skipped if the pivot is zero; each later entry becomes fma(-l, u, a).
// Substitution goes by columns, forward ascending and backward descending, with the same fma.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/lu/from_factors.hpp>
#include <tessel/detail/lu/in_kernel.hpp>
#include <tessel/detail/lu/one_norm.hpp>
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
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<A, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(Traits::writable,
                "tessel::lu_factor: a must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(pivots_fit, "tessel::lu_factor: pivots must be a writable View of int, of one rank less than a");
  static_assert(status_fits, "tessel::lu_factor: status must be a writable View of int, of two ranks less than a");
  static_assert(detail::can_reach<Exec, A, Pivots, Status>,
                "tessel::lu_factor: the execution space cannot access a, pivots or status");
  if constexpr (Traits::writable && pivots_fit && status_fits) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<A>>;
    const detail::SystemArguments<Traits::batched> arguments("lu_factor", "a", a);
    const auto matrices = arguments.template take<T>("a", a);
    const detail::FactorJob<T> job{arguments.count(), matrices, arguments.template take_pivots<int>(pivots, matrices),
                                   arguments.template take_each<int>("status", status),
                                   options.pivoting == Pivoting::partial};
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::run_solve(workspace, job);
  }
}

/// Overwrites `b`, which is n or n x k, with the solution of A x = b, given lu_factor's `a` and `pivots` for A. If
/// lu_factor's status was not 0, each column gets an entry that is not finite.
///
/// Throws std::invalid_argument if the shapes do not agree. A pivot that is not a row of `a` leaves `b` alone and makes
/// Context::wait throw std::runtime_error; with a bare instance, this call waits and throws.
template <class On, class A, class Pivots, class B>
void lu_solve(On&& on, const A& a, const Pivots& pivots, const B& b, const LuSolveOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<A, 2>;
  constexpr bool pivots_fit = Traits::template reads<Pivots, 1, int>;
  static_assert(Traits::readable,
                "tessel::lu_solve: a must be a View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(pivots_fit, "tessel::lu_solve: pivots must be a View of int, of one rank less than a");
  static_assert(Traits::template solves<B>,
                "tessel::lu_solve: b must be a writable View of a's type, of a's rank or one less");
  static_assert(detail::can_reach<Exec, A, Pivots, B>,
                "tessel::lu_solve: the execution space cannot access a, pivots or b");
  if constexpr (Traits::readable && pivots_fit && Traits::template solves<B>) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<A>>;
    const detail::SystemArguments<Traits::batched> arguments("lu_solve", "a", a);
    const auto factors = arguments.template take_square<const T>("a", a);
    const auto sides = arguments.template take_rows<T>("b", b, factors.rows);
    const auto rows = arguments.template take_pivots<const int>(pivots, factors);
    arguments.require_disjoint();

    auto&& workspace = detail::workspace_of(on);
    const bool transposed = options.transpose != Transpose::none;
    const detail::SubstituteJob<T> job{arguments.count(),
                                       transposed ? factors.transposed() : factors,
                                       rows,
                                       sides,
                                       {},
                                       detail::validate_pivots(workspace, arguments.count(), rows),
                                       transposed};
    const auto conjugate_b = [&] {
      if constexpr (!detail::is_real<T>) {
        using Element = detail::ElementOf<A>;
        detail::for_each_index(
            workspace, "tessel::lu::conjugate", options.transpose == Transpose::conjugate ? b.size() : 0,
            detail::Conjugate<Element>{job.count, detail::matrices<Element, Traits::batched>(b), job.error_flag});
      }
    };
    detail::prepare_substitute(workspace, job);
    conjugate_b();
    detail::run_substitute(workspace, job);
    conjugate_b();
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// lu_factor and lu_solve in one call: `a` becomes its factors and `b` the solution.
///
/// A status is lu_factor's, or n + 1 if the pivots were good but the solution is not finite. Unless it is 0, that
/// system's `b` is overwritten with no solution. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class B, class Status>
void solve(On&& on, const A& a, const B& b, const Status& status, const LuOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<A, 2>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(Traits::writable,
                "tessel::solve: a must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(Traits::template solves<B>,
                "tessel::solve: b must be a writable View of a's type, of a's rank or one less");
  static_assert(status_fits, "tessel::solve: status must be a writable View of int, of two ranks less than a");
  static_assert(detail::can_reach<Exec, A, B, Status>,
                "tessel::solve: the execution space cannot access a, b or status");
  if constexpr (Traits::writable && Traits::template solves<B> && status_fits) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<A>>;
    const detail::SystemArguments<Traits::batched> arguments("solve", "a", a);
    const auto matrices = arguments.template take_square<T>("a", a);
    const auto sides = arguments.template take_rows<T>("b", b, matrices.rows);
    const detail::FactorJob<T> job{arguments.count(),
                                   matrices,
                                   {},
                                   arguments.template take_each<int>("status", status),
                                   options.pivoting == Pivoting::partial};
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::run_solve(workspace, job, sides);
  }
}

/// Copies the factors of an m x n matrix apart: `l` is m x min(m, n), and `u` is min(m, n) x n. Their zeros and L's
/// ones are written too. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class L, class U>
void lu_unpack(On&& on, const A& a, const L& l, const U& u) {
  using Traits = detail::SystemTraits<A, 2>;
  using T = detail::ElementOf<A>;
  constexpr bool fit = Traits::readable && Traits::template writes<L, 2, T> && Traits::template writes<U, 2, T>;
  static_assert(fit,
                "tessel::lu_unpack: a, l and u must be Views of one type and of rank 2 or 3, and l and u writable");
  static_assert(detail::can_reach<detail::SpaceOf<On>, A, L, U>,
                "tessel::lu_unpack: the execution space cannot access a, l or u");
  if constexpr (fit) {
    const detail::SystemArguments<Traits::batched> arguments("lu_unpack", "a", a);
    const detail::Unpack<T> step{arguments.count(), arguments.template take<const T>("a", a),
                                 arguments.template take<T>("l", l), arguments.template take<T>("u", u)};
    const int steps = detail::min(step.a.rows, step.a.cols);
    if (step.l.rows != step.a.rows || step.l.cols != steps || step.u.rows != steps || step.u.cols != step.a.cols) {
      detail::throw_invalid("lu_unpack", "l is ", step.l.rows, " x ", step.l.cols, " and u is ", step.u.rows, " x ",
                            step.u.cols, ", but they must be ", step.a.rows, " x ", steps, " and ", steps, " x ",
                            step.a.cols);
    }
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::for_each_index(workspace, "tessel::lu::unpack", a.size(), step);
  }
}

/// Gives each system's determinant as sign * exp(log_magnitude), from lu_factor's `a` and `pivots`. The sign has a's
/// type and magnitude 1, and the logarithm is real. A zero pivot gives 0 and -infinity, and one that is not finite
/// gives NaN, as does an entry of `pivots` that is not a row. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class Pivots, class Sign, class Log>
void lu_log_determinant(On&& on, const A& a, const Pivots& pivots, const Sign& sign, const Log& log_magnitude) {
  using Traits = detail::SystemTraits<A, 2>;
  using T = detail::ElementOf<A>;
  constexpr bool inputs_fit = Traits::readable && Traits::template reads<Pivots, 1, int>;
  static_assert(inputs_fit, "tessel::lu_log_determinant: a and pivots must be as lu_factor takes them");
  static_assert(detail::can_reach<detail::SpaceOf<On>, A, Pivots, Sign, Log>,
                "tessel::lu_log_determinant: the execution space cannot access a, pivots, sign or log_magnitude");
  if constexpr (inputs_fit) {
    using Real = detail::RealOf<T>;
    constexpr bool sign_fits = Traits::template writes<Sign, 0, T>;
    static_assert(sign_fits && Traits::template writes<Log, 0, Real>,
                  "tessel::lu_log_determinant: sign and log_magnitude must be writable Views of two ranks less than a, "
                  "of a's type and of its real type");
    const detail::SystemArguments<Traits::batched> arguments("lu_log_determinant", "a", a);
    const auto factors = arguments.template take_square<const T>("a", a);
    const detail::LogDeterminant<T> step{factors, arguments.template take_pivots<const int>(pivots, factors),
                                         arguments.template take_each<T>("sign", sign),
                                         arguments.template take_each<Real>("log_magnitude", log_magnitude)};
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::for_each_index(workspace, "tessel::lu::determinant", arguments.count(), step);
  }
}

/// Gives each m x n matrix's 1-norm, the largest sum of the moduli in a column, which lu_condition needs. Call it
/// before `a` is factored. `norm` has a's real type. It is NaN if an entry is. Throws std::invalid_argument if the
/// shapes do not agree.
template <class On, class A, class Norm>
void one_norm(On&& on, const A& a, const Norm& norm) {
  using Traits = detail::SystemTraits<A, 2>;
  using T = detail::ElementOf<A>;
  constexpr bool norm_fits = Traits::template writes<Norm, 0, detail::RealOf<T>>;
  static_assert(Traits::readable,
                "tessel::one_norm: a must be a View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(norm_fits || !Traits::readable,
                "tessel::one_norm: norm must be a writable View of a's real type, of two ranks less than a");
  static_assert(detail::can_reach<detail::SpaceOf<On>, A, Norm>,
                "tessel::one_norm: the execution space cannot access a or norm");
  if constexpr (Traits::readable && norm_fits) {
    const detail::SystemArguments<Traits::batched> arguments("one_norm", "a", a);
    const auto matrices = arguments.template take<const T>("a", a);
    const auto norms = arguments.template take_each<detail::RealOf<T>>("norm", norm);
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::run_one_norm(workspace, arguments.count(), matrices, norms);
  }
}

/// The same for one matrix. It waits, and returns the norm.
template <class On, class A>
[[nodiscard]] detail::RealOf<detail::ElementOf<A>> one_norm(On&& on, const A& a) {
  using Traits = detail::SystemTraits<A, 2>;
  constexpr bool fits = Traits::readable && Traits::batched == 0;
  static_assert(fits,
                "tessel::one_norm: to return the norm, a must be a rank-2 View of float, double or Kokkos::complex");
  static_assert(detail::can_reach<detail::SpaceOf<On>, A>, "tessel::one_norm: the execution space cannot access a");
  if constexpr (fits) {
    const auto matrix = detail::SystemArguments<0>("one_norm", "a", a).take<const detail::ElementOf<A>>("a", a);
    auto&& workspace = detail::workspace_of(on);
    return detail::wait_for(workspace, detail::run_one_norm(workspace, 1, matrix, {}));
  } else {
    return {};
  }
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
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<A, 2>;
  using Real = detail::RealOf<detail::ElementOf<A>>;
  constexpr bool rcond_fits = Traits::template writes<Rcond, 0, Real>;
  static_assert(rcond_fits || !Traits::readable,
                "tessel::lu_condition: rcond must be a writable View of a's real type, of two ranks less than a");
  static_assert(detail::can_reach<Exec, Rcond>, "tessel::lu_condition: the execution space cannot access rcond");
  if constexpr (detail::condition_inputs_fit<Exec, A, Norm>() && rcond_fits) {
    const detail::SystemArguments<Traits::batched> arguments("lu_condition", "a", a);
    auto job = detail::condition_job<detail::ScalarOn<Exec, detail::ElementOf<A>>>(arguments, a, norm);
    job.results = arguments.template take_each<Real>("rcond", rcond);
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::run_condition(workspace, job);
  }
}

/// The same for one matrix. It waits, and returns the estimate.
template <class On, class A, class Norm>
[[nodiscard]] detail::RealOf<detail::ElementOf<A>> lu_condition(On&& on, const A& a, const Norm& norm) {
  using Exec = detail::SpaceOf<On>;
  constexpr bool single = detail::SystemTraits<A, 2>::batched == 0;
  static_assert(single, "tessel::lu_condition: a batch needs a View for its results");
  if constexpr (detail::condition_inputs_fit<Exec, A, Norm>() && single) {
    const detail::SystemArguments<0> arguments("lu_condition", "a", a);
    const auto job = detail::condition_job<detail::ScalarOn<Exec, detail::ElementOf<A>>>(arguments, a, norm);
    auto&& workspace = detail::workspace_of(on);
    return detail::wait_for(workspace, detail::run_condition(workspace, job));
  } else {
    return {};
  }
}

}  // namespace tessel
