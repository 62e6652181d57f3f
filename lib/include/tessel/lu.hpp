// LU factorisation and solves for one dense float or double matrix, in any layout.
//
// The result is that of plain elimination. For k = 0, 1, ...: the pivot is the first entry of largest magnitude (NaN is
// largest); l = a / pivot, skipped if the pivot is zero; each later entry becomes fma(-l, u, a). Substitution goes by
// columns, forward ascending and backward descending, with the same fma.
#pragma once

#include <tessel/context.hpp>
#include <tessel/core/views.hpp>
#include <tessel/lu/job.hpp>
#include <tessel/lu/wide.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <type_traits>

namespace tessel {

enum class Pivoting { partial, none };

struct LuOptions {
  Pivoting pivoting = Pivoting::partial;
};

namespace detail {

template <class A>
inline constexpr bool is_real_matrix = is_input<A, 2>&& is_real<ElementOf<A>>;
template <class B, class A>
inline constexpr bool is_right_hand_side = (is_output<B, 1> ||
                                            is_output<B, 2>)&&std::is_same_v<ElementOf<B>, ElementOf<A>>;
template <class View>
inline constexpr bool holds_int = std::is_same_v<ElementOf<View>, int>;

/// Kernels index rows and columns with int, and step past the last by up to a team's size.
template <class View>
void require_int_extents(const char* function, const char* name, const View& view) {
  constexpr i64 largest = i64{1} << 30;
  if (length(view, 0) > largest || length(view, 1) > largest) {
    refuse(function, name, " is ", length(view, 0), " x ", length(view, 1), ", but an extent may be at most ", largest);
  }
}

template <class A, class B>
void require_system(const char* function, const A& a, const B& b) {
  require_int_extents(function, "a", a);
  require_int_extents(function, "b", b);
  if (length(a, 0) != length(a, 1)) {
    refuse(function, "a is ", length(a, 0), " x ", length(a, 1), " but must be square");
  }
  if (length(b) != length(a)) {
    refuse(function, "b has ", length(b), " rows but a has ", length(a));
  }
  require_disjoint(function, "a", a, "b", b);
}

template <class A, class Pivots>
void require_pivots(const char* function, const A& a, const Pivots& pivots) {
  if (const i64 steps = smaller(length(a, 0), length(a, 1)); length(pivots) != steps) {
    refuse(function, "pivots has ", length(pivots), " elements but a, which is ", length(a, 0), " x ", length(a, 1),
           ", needs ", steps);
  }
}

template <class T, class A, class Status>
FactorJob<T> factor_job(const char* function, const A& a, Strided<int> pivots, const Status& status,
                        const LuOptions& options) {
  if (status.data() == nullptr) {
    refuse(function, "status is not allocated");
  }
  // An empty matrix has no steps, whatever its other extent.
  return {a.size() == 0 ? Matrix<T>{} : matrix<T>(a), pivots, status.data(), options.pivoting == Pivoting::partial};
}

}  // namespace detail

/// Overwrites the m x n matrix `a` with its factors: U on and above the diagonal, and below it L, whose unit diagonal
/// is implied. pivots(k), for k below min(m, n), becomes the 0-based row that was swapped with row k.
///
/// `status`, a View<int> of rank 0, becomes 0, or the 1-based place of the first zero or non-finite pivot. That is no
/// rank test: rounding can leave a singular matrix a tiny pivot. Throws std::invalid_argument if `pivots` has the wrong
/// length.
template <class On, class A, class Pivots, class Status>
void lu_factor(On&& on, const A& a, const Pivots& pivots, const Status& status, const LuOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  constexpr bool a_fits = detail::is_real_matrix<A> && detail::is_output<A, 2>;
  constexpr bool pivots_fit = detail::is_output<Pivots, 1> && detail::holds_int<Pivots>;
  constexpr bool status_fits = detail::is_output<Status, 0> && detail::holds_int<Status>;
  static_assert(a_fits, "tessel::lu_factor: a must be a writable rank-2 View of float or double");
  static_assert(pivots_fit, "tessel::lu_factor: pivots must be a writable rank-1 View of int");
  static_assert(status_fits, "tessel::lu_factor: status must be a writable rank-0 View of int");
  static_assert(detail::can_reach<Exec, A, Pivots, Status>,
                "tessel::lu_factor: the execution space cannot access a, pivots or status");
  if constexpr (a_fits && pivots_fit && status_fits) {
    detail::require_int_extents("lu_factor", "a", a);
    detail::require_pivots("lu_factor", a, pivots);
    detail::require_disjoint("lu_factor", "pivots", pivots, "status", status);
    const auto job =
        detail::factor_job<detail::ElementOf<A>>("lu_factor", a, detail::strided<int>(pivots), status, options);
    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_wide<Exec>) {
      detail::wide_factor(workspace.exec(), job);
    } else {
      detail::NarrowTeamsOn<Exec> teams(workspace);
      detail::narrow_factor(teams, job);
    }
  }
}

/// Overwrites `b`, which is n or n x k, with the solution of A x = b, given lu_factor's `a` and `pivots` for A.
///
/// Throws std::invalid_argument if the shapes do not agree. A pivot that is not a row of `a` leaves `b` alone and makes
/// Context::wait throw std::runtime_error; with a bare instance, this call waits and throws.
template <class On, class A, class Pivots, class B>
void lu_solve(On&& on, const A& a, const Pivots& pivots, const B& b) {
  using Exec = detail::SpaceOf<On>;
  using T = detail::ElementOf<A>;
  constexpr bool pivots_fit = detail::is_input<Pivots, 1> && detail::holds_int<Pivots>;
  static_assert(detail::is_real_matrix<A>, "tessel::lu_solve: a must be a rank-2 View of float or double");
  static_assert(pivots_fit, "tessel::lu_solve: pivots must be a rank-1 View of int");
  static_assert(detail::is_right_hand_side<B, A>,
                "tessel::lu_solve: b must be a writable View of rank 1 or 2, of a's type");
  static_assert(detail::can_reach<Exec, A, Pivots, B>,
                "tessel::lu_solve: the execution space cannot access a, pivots or b");
  if constexpr (detail::is_real_matrix<A> && pivots_fit && detail::is_right_hand_side<B, A>) {
    detail::require_system("lu_solve", a, b);
    detail::require_pivots("lu_solve", a, pivots);
    auto&& workspace = detail::workspace_of(on);
    const detail::SubstituteJob<T> job{detail::matrix<const T>(a), detail::strided<const int>(pivots),
                                       detail::matrix<T>(b), workspace.fault_word(), nullptr};
    if constexpr (detail::is_wide<Exec>) {
      detail::wide_substitute(workspace.exec(), job);
    } else {
      detail::NarrowTeamsOn<Exec> teams(workspace);
      detail::narrow_substitute(teams, job);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// lu_factor and lu_solve in one call: `a` becomes its factors and `b` the solution.
///
/// `status` is lu_factor's, or n + 1 if the pivots were good but the solution is not finite. Unless it is 0, `b` is
/// unspecified. Throws std::invalid_argument if the shapes do not agree.
template <class On, class A, class B, class Status>
void solve(On&& on, const A& a, const B& b, const Status& status, const LuOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using T = detail::ElementOf<A>;
  constexpr bool a_fits = detail::is_real_matrix<A> && detail::is_output<A, 2>;
  constexpr bool status_fits = detail::is_output<Status, 0> && detail::holds_int<Status>;
  static_assert(a_fits, "tessel::solve: a must be a writable rank-2 View of float or double");
  static_assert(detail::is_right_hand_side<B, A>,
                "tessel::solve: b must be a writable View of rank 1 or 2, of a's type");
  static_assert(status_fits, "tessel::solve: status must be a writable rank-0 View of int");
  static_assert(detail::can_reach<Exec, A, B, Status>,
                "tessel::solve: the execution space cannot access a, b or status");
  if constexpr (a_fits && detail::is_right_hand_side<B, A> && status_fits) {
    detail::require_system("solve", a, b);
    const auto job = detail::factor_job<T>("solve", a, {}, status, options);
    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_wide<Exec>) {
      detail::wide_solve(workspace, job, detail::matrix<T>(b));
    } else {
      detail::NarrowTeamsOn<Exec> teams(workspace);
      detail::narrow_solve(teams, job, detail::matrix<T>(b));
    }
  }
}

}  // namespace tessel
