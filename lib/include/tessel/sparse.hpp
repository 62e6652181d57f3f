// Calls on a KokkosSparse::CrsMatrix of float, double or Kokkos::complex. Link Tessel::sparse.
//
// Each call that takes a matrix checks that its columns and row offsets, which count from 0, are in range. If not, it
// writes nothing, and that is bad data: a std::runtime_error from the call if it waits, or else from the next wait.
//
// backward_error and refine use Kokkos Kernels' products and norms, which are outside the promise of the same bits.
// They wait, allocate their vectors, and run those on the default instance of the matrix's execution space.
#pragma once

#include <KokkosBlas1_axpby.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <limits>
#include <tessel/block_jacobi.hpp>
#include <tessel/detail/sparse/residual.hpp>
#include <tessel/sort.hpp>

namespace tessel {

struct RefineOptions {
  int max_steps = 10;
  /// The componentwise backward error that is good enough. With 0 the aim is the epsilon of the matrix's type, and x
  /// has converged if each row is within the rounding error of its residual: epsilon times the root of its number of
  /// terms.
  double tolerance = 0;
};

struct Refinement {
  /// The corrections that were kept, and the componentwise backward error after them: the largest |b - A x| / (|A| |x|
  /// + |b|) of any row.
  int steps;
  double backward_error;
  bool converged;
};

/// Sorts the entries of each row by column, stably. A matrix that is out of range is left alone, and makes the next
/// wait throw; with a bare instance, this call waits and throws.
template <class On, class Crs>
void sort_rows(On&& on, const Crs& a) {
  using Columns = decltype(a.graph.entries);
  if constexpr (detail::keys_fit<On, Columns, detail::Absent>() && detail::values_fit<On, decltype(a.values)>()) {
    detail::require_partner("sort_rows", a.graph.entries, "values", a.values);
    if (a.numRows() == 0) {
      return;
    }
    auto&& workspace = detail::workspace_of(on);
    detail::Segments rows{detail::any_integers(a.graph.row_map), a.numRows()};
    rows.error_flag = detail::validate_matrix(workspace, a);
    const detail::Absent no_comparator;
    const detail::SortCall<detail::SpaceOf<On>, detail::Absent, true> call(workspace, no_comparator,
                                                                           detail::length(a.values), false, rows);
    if (detail::length(a.values) > 1) {
      call.sort(a.graph.entries, a.values);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// The normwise backward error, |b - A x| / (|A| |x| + |b|) in the infinity norm; NaN if x is not finite. Throws
/// std::invalid_argument if the shapes do not agree.
template <class On, class Crs, class X, class B>
[[nodiscard]] double backward_error(On&& on, const Crs& a, const X& x, const B& b) {
  auto&& workspace = detail::workspace_of(on);
  detail::Residual residual("backward_error", workspace, a, x, b);
  return residual.measure(residual.copy_of(x));
}

/// Iterative refinement of `x`. solve(r) must overwrite the contiguous View r with an approximation of A^-1 r, by work
/// on `on`: an LU in lower precision, say, or a BlockJacobi. It stops at the tolerance, at max_steps, or at a
/// correction that lowers neither the componentwise nor the normwise backward error, which it drops. Throws
/// std::invalid_argument if the shapes do not agree.
template <class On, class Crs, class X, class B, class Solve>
Refinement refine(On&& on, const Crs& a, const X& x, const B& b, const Solve& solve,
                  const RefineOptions& options = {}) {
  using T = detail::EntryOf<Crs>;
  static_assert(detail::is_output<X, 1>, "tessel::refine: x must be a writable rank-1 View");
  if (a.numRows() != a.numCols()) {
    detail::throw_invalid("refine", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be square");
  }
  if (options.max_steps < 0 || !(options.tolerance >= 0)) {
    detail::throw_invalid("refine", "max_steps is ", options.max_steps, " and tolerance is ", options.tolerance,
                          ", but neither may be negative or NaN");
  }
  const double tolerance =
      options.tolerance > 0 ? options.tolerance : std::numeric_limits<detail::RealOf<T>>::epsilon();
  const auto is_met = [&](double error) { return detail::is_within(error, 0, tolerance); };
  auto&& workspace = detail::workspace_of(on);
  detail::Residual residual("refine", workspace, a, x, b);
  const auto trial = residual.copy_of(x);
  double normwise = residual.measure(trial);
  Refinement result{0, residual.componentwise_error(), false};
  while (result.steps < options.max_steps && !detail::is_nan(result.backward_error) && !is_met(result.backward_error)) {
    solve(residual.vector());
    workspace.wait();
    KokkosBlas::axpy(T(1), residual.vector(), trial);
    const double new_normwise = residual.measure(trial);
    const double error = residual.componentwise_error();
    // The componentwise error stays at 1 until the corrections have reached every row.
    if (detail::is_nan(error) || !(error < result.backward_error || new_normwise < normwise)) {
      break;
    }
    Kokkos::deep_copy(x, trial);
    normwise = new_normwise;
    result = {result.steps + 1, error, false};
  }
  result.converged = is_met(result.backward_error);
  if (!result.converged && options.tolerance == 0) {
    Kokkos::deep_copy(trial, x);
    residual.measure(trial);
    result.converged = is_met(residual.componentwise_error(/*per_term=*/true));
  }
  return result;
}

}  // namespace tessel
