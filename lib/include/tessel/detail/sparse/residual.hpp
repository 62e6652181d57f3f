// The backward errors of solutions of one sparse system.
#pragma once

#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/sparse/arguments.hpp>
#include <tessel/detail/sparse/row_errors.hpp>
#include <tessel/detail/team/maxima.hpp>

namespace tessel::detail::sparse {

/// `normwise` is |r| / (|A| |x| + |b|) in the infinity norm; for the others see Measure. All are NaN if x is not
/// finite.
struct BackwardErrors {
  double normwise;
  double componentwise;
  double per_root_of_terms;
};

template <class T, std::enable_if_t<is_real<T>, int> = 0>
void take_share(const RowErrors<T> step, const Share& share, u64 (&maxima)[measures]) {
  step.is_plain() ? step.measure_on_cpu(share, maxima) : detail::take_share(step, share, maxima);
}

template <class Exec, class Crs>
class Residual {
  using T = EntryOf<Crs>;

 public:
  /// Throws for bad arguments, a bad matrix, or an earlier call's bad data.
  template <class X, class B>
  Residual(const char* function, Workspace<Exec>& workspace, const Crs& a, const X& x, const B& b)
      : workspace_(workspace),
        a_(a),
        cpu_grain_(ceil_div(least_entries_per_team, 1 + length(a.values) / max<i64>(a.numRows(), 1))) {
    static_assert(is_input<X, 1> && is_input<B, 1> && std::is_same_v<ElementOf<X>, T> &&
                      std::is_same_v<ElementOf<B>, T> && can_reach<Exec, X, B>,
                  "tessel: x and b must be rank-1 Views of the matrix's type, which the execution space can access");
    if (length(x) != a.numCols() || length(b) != a.numRows()) {
      throw_invalid(function, "x has ", length(x), " elements and b has ", length(b), ", but the matrix is ",
                    a.numRows(), " x ", a.numCols());
    }
    validate_matrix(workspace, a);
    workspace.wait();
    a_norm_ = matrix_norm();
    if (!is_finite(a_norm_)) {
      a_scale_ = 0x1p-64;
      a_norm_ = matrix_norm();
    }
  }

  /// Writes b - A x to `residual`. If that is null, only the normwise error is found. It waits.
  BackwardErrors measure(Strided<const T> x, Strided<const T> b, Strided<T> residual) const {
    const auto maxima =
        find_maxima<measures>(workspace_, "tessel::sparse::errors", max<i64>(a_.numRows(), a_.numCols()),
                              RowErrors<T>{sparse_rows(a_), a_.numRows(), a_.numCols(), x, b, residual}, cpu_grain_);
    const auto found = [&](Measure which) { return from_pivot_magnitude(maxima[which]); };
    if (!is_finite(found(x_norm))) {
      return {not_a_number<double>(), not_a_number<double>(), not_a_number<double>()};
    }
    return {with_subnormals([&] { return normwise(found(residual_norm), found(x_norm), found(b_norm)); }),
            found(componentwise), found(per_root_of_terms)};
  }

 private:
  /// Fewer do not pay for waking a thread.
  static constexpr i64 least_entries_per_team = 8192;

  [[nodiscard]] double matrix_norm() const {
    const RowNorms<T> step{sparse_rows(a_), static_cast<RealOf<T>>(a_scale_)};
    return bit_cast<double>(find_maxima<1>(workspace_, "tessel::sparse::norms", a_.numRows(), step, cpu_grain_)[0]);
  }

  /// From the three vectors' norms.
  [[nodiscard]] double normwise(Rounded<double> r, Rounded<double> x, Rounded<double> b) const {
    if (is_zero(r.value)) {
      return 0;
    }
    const Rounded<double> size = a_norm_ * x / a_scale_ + b;
    // If that overflows, each of its terms is taken in units of the residual.
    return (is_finite(size.value) ? r / size : 1.0 / (a_norm_ / r * x / a_scale_ + b / r)).value;
  }

  Workspace<Exec>& workspace_;
  const Crs& a_;
  i64 cpu_grain_;
  double a_scale_ = 1;  // by which a_norm_ is scaled, so that it is finite
  double a_norm_ = 0;
};

}  // namespace tessel::detail::sparse
