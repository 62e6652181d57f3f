// Calls on a KokkosSparse::CrsMatrix of float, double or Kokkos::complex. Link Tessel::sparse.
//
// backward_error and refine use Kokkos Kernels' products and norms, which are outside the promise of the same bits.
// They wait, allocate their vectors, and run those on the default instance of the matrix's execution space.
#pragma once

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <limits>
#include <tessel/sort.hpp>
#include <tessel/sparse/block_jacobi.hpp>

namespace tessel {

struct RefineOptions {
  int max_steps = 10;
  /// The backward error that is good enough; 0 stands for the epsilon of the matrix's type.
  double tolerance = 0;
};

struct Refinement {
  /// The corrections that were kept, and the backward error after them.
  int steps;
  double backward_error;
  bool converged;
};

namespace detail {

/// Measures solutions of A x = b.
template <class Crs>
class Residual {
  using T = EntryOf<Crs>;

 public:
  using Vector = Kokkos::View<T*, typename Crs::device_type>;

  template <class Exec, class X, class B>
  Residual(const char* function, Workspace<Exec>& workspace, const Crs& a, const X& x, const B& b) : a_(a) {
    static_assert(is_input<X, 1> && is_input<B, 1> && std::is_same_v<ElementOf<X>, T> &&
                      std::is_same_v<ElementOf<B>, T> && can_reach<typename Crs::execution_space, X, B>,
                  "tessel: x and b must be rank-1 Views of the matrix's type, which its execution space can access");
    if (length(x) != a.numCols() || length(b) != a.numRows()) {
      refuse(function, "x has ", length(x), " elements and b has ", length(b), ", but the matrix is ", a.numRows(),
             " x ", a.numCols());
    }
    workspace.exec().fence();
    r_ = Vector("tessel::residual", b.size());
    b_ = copy_of(b);
    find_row_norms(workspace, a, r_);
    workspace.exec().fence();
    a_norm_ = norm(r_);
    b_norm_ = norm(b_);
  }

  template <class View>
  static Vector copy_of(const View& view) {
    Vector copy("tessel::residual", view.size());
    Kokkos::deep_copy(copy, view);
    return copy;
  }

  /// b - A x, for the last x that was measured.
  [[nodiscard]] const Vector& vector() const { return r_; }

  [[nodiscard]] double backward_error(const Vector& x) const {
    Kokkos::deep_copy(r_, b_);
    KokkosSparse::spmv("N", T(-1), a_, x, T(1), r_);
    const double residual = norm(r_);
    const double x_norm = norm(x);
    return !is_finite(x_norm) ? std::numeric_limits<double>::quiet_NaN()
           : residual == 0    ? 0
                              : residual / (a_norm_ * x_norm + b_norm_);
  }

 private:
  /// The largest magnitude. A maximum may pass over a NaN, which a sum cannot.
  static double norm(const Vector& v) {
    if (v.size() == 0) {
      return 0;
    }
    const double sum = KokkosBlas::nrm1(v);
    return is_nan(sum) ? sum : KokkosBlas::nrminf(v);
  }

  const Crs& a_;
  Vector r_;
  Vector b_;
  double a_norm_ = 0;
  double b_norm_ = 0;
};

}  // namespace detail

/// Sorts the entries of each row by column, stably. Its errors are those of segmented_sort_by_key.
template <class On, class Crs>
void sort_rows(On&& on, const Crs& a) {
  segmented_sort_by_key(on, a.graph.row_map, a.graph.entries, a.values);
}

/// |b - A x| / (|A| |x| + |b|) in the infinity norm; NaN if x is not finite. Throws std::invalid_argument if the shapes
/// do not agree.
template <class On, class Crs, class X, class B>
[[nodiscard]] double backward_error(On&& on, const Crs& a, const X& x, const B& b) {
  auto&& workspace = detail::workspace_of(on);
  const detail::Residual<Crs> residual("backward_error", workspace, a, x, b);
  return residual.backward_error(residual.copy_of(x));
}

/// Iterative refinement of `x`. solve(r) must overwrite the contiguous View r with an approximation of A^-1 r, by work
/// on `on`: an LU in lower precision, say, or a BlockJacobi. It stops at the tolerance, at max_steps, or at a
/// correction that does not lower the backward error, which it drops. Throws std::invalid_argument if the shapes do not
/// agree.
template <class On, class Crs, class X, class B, class Solve>
Refinement refine(On&& on, const Crs& a, const X& x, const B& b, const Solve& solve,
                  const RefineOptions& options = {}) {
  using T = detail::EntryOf<Crs>;
  static_assert(detail::is_output<X, 1>, "tessel::refine: x must be a writable rank-1 View");
  if (a.numRows() != a.numCols()) {
    detail::refuse("refine", "the matrix is ", a.numRows(), " x ", a.numCols(), " but must be square");
  }
  if (options.max_steps < 0 || !(options.tolerance >= 0)) {
    detail::refuse("refine", "max_steps is ", options.max_steps, " and tolerance is ", options.tolerance,
                   ", but neither may be negative or NaN");
  }
  const double tolerance =
      options.tolerance > 0 ? options.tolerance : std::numeric_limits<detail::RealOf<T>>::epsilon();
  auto&& workspace = detail::workspace_of(on);
  const detail::Residual<Crs> residual("refine", workspace, a, x, b);
  const auto trial = residual.copy_of(x);
  Refinement result{0, residual.backward_error(trial), false};
  while (result.steps < options.max_steps && result.backward_error > tolerance) {
    solve(residual.vector());
    workspace.exec().fence();
    KokkosBlas::axpy(T(1), residual.vector(), trial);
    const double error = residual.backward_error(trial);
    if (!(error < result.backward_error)) {
      break;
    }
    Kokkos::deep_copy(x, trial);
    result = {result.steps + 1, error, false};
  }
  result.converged = result.backward_error <= tolerance;
  return result;
}

}  // namespace tessel
