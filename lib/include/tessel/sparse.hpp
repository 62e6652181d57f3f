// Calls on a KokkosSparse::CrsMatrix of float, double or Kokkos::complex. Link Tessel::sparse.
//
// Each call that takes a matrix checks that its columns and row offsets, which count from 0, are in range. If not, it
// writes nothing, and that is bad data: a std::runtime_error from the call if it waits, or else from the next wait.
//
// backward_error and refine wait, and refine allocates three vectors. This header also brings Kokkos Kernels' spmv and
// axpby, for the solver that goes around these calls.
#pragma once

#include <KokkosBlas1_axpby.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <tessel/block_jacobi.hpp>
#include <tessel/detail/sparse/calls.hpp>
#include <tessel/detail/sparse/refinement.hpp>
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
  const detail::ProfilingRegion region("tessel::sort_rows");
  detail::sparse::sort_by_column(on, a);
}

/// The normwise backward error, |b - A x| / (|A| |x| + |b|) in the infinity norm; NaN if x is not finite. Throws
/// std::invalid_argument if the shapes do not agree.
template <class On, class Crs, class X, class B>
[[nodiscard]] double backward_error(On&& on, const Crs& a, const X& x, const B& b) {
  const detail::ProfilingRegion region("tessel::backward_error");
  return detail::sparse::normwise_error(on, a, x, b);
}

/// Iterative refinement of `x`. solve(r) must overwrite the contiguous View r with an approximation of A^-1 r, by work
/// on `on`: an LU in lower precision, say, or a BlockJacobi. It must fence any work that it gives another instance,
/// such as Kokkos Kernels' default one. It stops at the tolerance, at max_steps, or at a correction that lowers neither
/// the componentwise nor the normwise backward error, which it drops. Throws std::invalid_argument if the shapes do not
/// agree.
template <class On, class Crs, class X, class B, class Solve>
Refinement refine(On&& on, const Crs& a, const X& x, const B& b, const Solve& solve,
                  const RefineOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::refine");
  const auto outcome = detail::sparse::refine_solution(on, a, x, b, solve, options.max_steps, options.tolerance);
  return {outcome.steps, outcome.backward_error, outcome.converged};
}

}  // namespace tessel
