// Iterative refinement, as LAPACK's gerfs: find the residual, solve for a correction, add it, and repeat until the
// componentwise backward error is small. Unlike gerfs, it bounds no forward error. Since the user's solve may be rough,
// it goes on while the componentwise or the normwise error falls at all, and drops a correction that does not help.
#pragma once

#include <limits>
#include <string>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/sparse/residual.hpp>
#include <utility>

namespace tessel::detail::sparse {

/// See tessel::Refinement.
struct Outcome {
  int steps;
  double backward_error;
  bool converged;
};

template <class T>
struct AddCorrection {
  Strided<const T> correction;
  Strided<T> x;

  TESSEL_FUNCTION T read(i64 i) const { return plus(x[i], correction[i]); }
  TESSEL_FUNCTION void write(i64 i, const T& sum) const { x[i] = sum; }
};

template <class On, class Crs, class X, class B, class Solve>
Outcome refine_solution(On& on, const Crs& a, const X& x, const B& b, const Solve& solve, int max_steps,
                        double given_tolerance) {
  using T = EntryOf<Crs>;
  static_assert(is_output<X, 1>, "tessel::refine: x must be a writable rank-1 View");
  if (a.numRows() != a.numCols()) {
    throw_invalid("refine", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be square");
  }
  if (max_steps < 0 || is_nan(given_tolerance) || given_tolerance < 0) {
    throw_invalid("refine", "max_steps is ", max_steps, " and tolerance is ", given_tolerance,
                  ", but neither may be negative or NaN");
  }
  const double tolerance = given_tolerance > 0 ? given_tolerance : std::numeric_limits<RealOf<T>>::epsilon();
  const auto is_met = [&](double error) { return is_within(error, 0, tolerance); };
  auto&& workspace = workspace_of(on);
  const Residual residual("refine", workspace, a, x, b);

  const i64 n = a.numRows();
  using Vector = Kokkos::View<T*, typename Crs::device_type>;
  const Vector vectors(
      Kokkos::view_alloc(workspace.exec(), Kokkos::WithoutInitializing, std::string("tessel::residual")), 3 * n);
  const auto vector = [&](i64 which) { return Vector(vectors, std::pair(which * n, (which + 1) * n)); };
  const Vector r = vector(0);
  const Vector candidate = vector(1);
  const Vector side = vector(2);  // b, which may overlap x
  const auto copy = [&](const auto& from, const auto& to) {
    for_each_index(workspace, "tessel::sparse::copy", n, CopyElements<T>{strided<const T>(from), strided<T>(to)});
  };
  const auto measure = [&] {
    return residual.measure(strided<const T>(candidate), strided<const T>(side), strided<T>(r));
  };
  copy(x, candidate);
  copy(b, side);
  BackwardErrors kept = measure();
  int steps = 0;
  for (; steps < max_steps && !is_nan(kept.componentwise) && !is_met(kept.componentwise); ++steps) {
    solve(r);
    for_each_index(workspace, "tessel::sparse::correct", n,
                   AddCorrection<T>{strided<const T>(r), strided<T>(candidate)});
    const BackwardErrors next = measure();
    // The componentwise error stays at 1 until the corrections have reached every row.
    if (is_nan(next.componentwise) || !(next.componentwise < kept.componentwise || next.normwise < kept.normwise)) {
      break;
    }
    copy(candidate, x);
    kept = next;
  }
  workspace.wait();
  return {steps, kept.componentwise, is_met(given_tolerance == 0 ? kept.per_root_of_terms : kept.componentwise)};
}

}  // namespace tessel::detail::sparse
