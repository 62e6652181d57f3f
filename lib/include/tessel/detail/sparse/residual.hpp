// Measures solutions of a sparse system, with Kokkos Kernels' products and norms. Those run on the default instance of
// the matrix's space, so each step here waits for the call's own instance first.
#pragma once

#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosSparse_spmv.hpp>
#include <limits>
#include <tessel/detail/sparse/row_errors.hpp>
#include <tessel/detail/sparse/validate.hpp>

namespace tessel::detail::sparse {

template <class Exec, class Crs>
class Residual {
  using T = EntryOf<Crs>;

 public:
  using Vector = Kokkos::View<T*, typename Crs::device_type>;

  /// Throws for bad arguments, a bad matrix, or an earlier call's bad data.
  template <class X, class B>
  Residual(const char* function, Workspace<Exec>& workspace, const Crs& a, const X& x, const B& b)
      : workspace_(workspace), a_(a) {
    static_assert(is_input<X, 1> && is_input<B, 1> && std::is_same_v<ElementOf<X>, T> &&
                      std::is_same_v<ElementOf<B>, T> && can_reach<typename Crs::execution_space, X, B>,
                  "tessel: x and b must be rank-1 Views of the matrix's type, which its execution space can access");
    if (length(x) != a.numCols() || length(b) != a.numRows()) {
      throw_invalid(function, "x has ", length(x), " elements and b has ", length(b), ", but the matrix is ",
                    a.numRows(), " x ", a.numCols());
    }
    validate_matrix(workspace, a);
    workspace.wait();
    r_ = Vector("tessel::residual", b.size());
    by_row_ = Vector("tessel::residual", b.size());
    b_ = copy_of(b);
    b_norm_ = norm(b_);
    a_norm_ = matrix_norm(1);
    if (!is_finite(a_norm_)) {
      a_scale_ = 0x1p-64;
      a_norm_ = matrix_norm(a_scale_);
    }
  }

  template <class View>
  static Vector copy_of(const View& view) {
    Vector copy("tessel::residual", view.size());
    Kokkos::deep_copy(copy, view);
    return copy;
  }

  /// b - A x, for the last x that was measured.
  [[nodiscard]] const Vector& vector() const { return r_; }

  /// Measures x, and returns its normwise backward error.
  double measure(const Vector& x) {
    x_ = x;
    Kokkos::deep_copy(r_, b_);
    KokkosSparse::spmv("N", T(-1), a_, x, T(1), r_);
    const double residual = norm(r_);
    const double x_norm = norm(x);
    x_is_finite_ = is_finite(x_norm);
    if (!x_is_finite_ || is_zero(residual)) {
      return x_is_finite_ ? 0 : not_a_number<double>();
    }
    const double size = a_norm_ * x_norm / a_scale_ + b_norm_;
    // If that overflows, each of its terms is taken in units of the residual.
    return is_finite(size) ? residual / size
                           : 1 / (rounded_product(a_norm_ / residual, x_norm) / a_scale_ + b_norm_ / residual);
  }

  /// Of the last x that was measured: the largest of its RowErrors.
  [[nodiscard]] double componentwise_error(bool per_term = false) const {
    const auto read = [](const Vector& v) { return strided<const T>(v); };
    const double error = largest("tessel::sparse::errors", RowErrors<T>{sparse_rows(a_), read(x_), read(b_), read(r_),
                                                                        per_term, strided<T>(by_row_)});
    return x_is_finite_ ? error : not_a_number<double>();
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

  /// The norm of what `step` writes to by_row_.
  template <class Step>
  double largest(const char* label, const Step& step) const {
    for_each_index(workspace_, label, length(by_row_), step);
    workspace_.wait();
    return norm(by_row_);
  }

  [[nodiscard]] double matrix_norm(double scale) const {
    return largest("tessel::sparse::norms", RowNorms<T>{sparse_rows(a_), scale, strided<T>(by_row_)});
  }

  Workspace<Exec>& workspace_;
  const Crs& a_;
  Vector r_;
  Vector b_;
  Vector x_;
  Vector by_row_;
  double a_scale_ = 1;  // by which a_norm_ is scaled, so that it is finite
  double a_norm_ = 0;
  double b_norm_ = 0;
  bool x_is_finite_ = true;
};

}  // namespace tessel::detail::sparse
