// The calls of tessel/sparse.hpp.
#pragma once

#include <KokkosBlas1_axpby.hpp>
#include <limits>
#include <tessel/detail/sort/calls.hpp>
#include <tessel/detail/sparse/residual.hpp>

namespace tessel::detail::sparse {

/// See tessel::Refinement.
struct Outcome {
  int steps;
  double backward_error;
  bool converged;
};

template <class On, class Crs>
void sort_by_column(On& on, const Crs& a) {
  using Columns = decltype(a.graph.entries);
  if constexpr (sort::keys_fit<On, Columns, sort::Absent>() && sort::values_fit<On, decltype(a.values)>()) {
    sort::require_partner("sort_rows", a.graph.entries, "values", a.values);
    if (a.numRows() == 0) {
      return;
    }
    auto&& workspace = workspace_of(on);
    sort::Segments rows{any_integers(a.graph.row_map), a.numRows()};
    rows.error_flag = validate_matrix(workspace, a);
    const sort::Absent no_comparator;
    const sort::SortCall<SpaceOf<On>, sort::Absent, true> call(workspace, no_comparator, length(a.values), false, rows);
    if (length(a.values) > 1) {
      call.sort(a.graph.entries, a.values);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Crs, class X, class B>
double normwise_error(On& on, const Crs& a, const X& x, const B& b) {
  auto&& workspace = workspace_of(on);
  Residual residual("backward_error", workspace, a, x, b);
  return residual.measure(residual.copy_of(x));
}

template <class On, class Crs, class X, class B, class Solve>
Outcome refine_solution(On& on, const Crs& a, const X& x, const B& b, const Solve& solve, int max_steps,
                        double given_tolerance) {
  using T = EntryOf<Crs>;
  static_assert(is_output<X, 1>, "tessel::refine: x must be a writable rank-1 View");
  if (a.numRows() != a.numCols()) {
    throw_invalid("refine", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be square");
  }
  if (max_steps < 0 || !(given_tolerance >= 0)) {
    throw_invalid("refine", "max_steps is ", max_steps, " and tolerance is ", given_tolerance,
                  ", but neither may be negative or NaN");
  }
  const double tolerance = given_tolerance > 0 ? given_tolerance : std::numeric_limits<RealOf<T>>::epsilon();
  const auto is_met = [&](double error) { return is_within(error, 0, tolerance); };
  auto&& workspace = workspace_of(on);
  Residual residual("refine", workspace, a, x, b);
  const auto candidate = residual.copy_of(x);
  double normwise = residual.measure(candidate);
  Outcome result{0, residual.componentwise_error(), false};
  while (result.steps < max_steps && !is_nan(result.backward_error) && !is_met(result.backward_error)) {
    solve(residual.vector());
    workspace.wait();
    KokkosBlas::axpy(T(1), residual.vector(), candidate);
    const double new_normwise = residual.measure(candidate);
    const double error = residual.componentwise_error();
    // The componentwise error stays at 1 until the corrections have reached every row.
    if (is_nan(error) || !(error < result.backward_error || new_normwise < normwise)) {
      break;
    }
    Kokkos::deep_copy(x, candidate);
    normwise = new_normwise;
    result = {result.steps + 1, error, false};
  }
  result.converged = is_met(result.backward_error);
  if (!result.converged && given_tolerance == 0) {
    Kokkos::deep_copy(candidate, x);
    residual.measure(candidate);
    result.converged = is_met(residual.componentwise_error(/*per_term=*/true));
  }
  return result;
}

}  // namespace tessel::detail::sparse
