// Steps of team/maxima.hpp that measure a sparse matrix, or a solution, a row to a thread. A row's terms are summed in
// the order of storage, so every space gets the same bits.
#pragma once

#include <limits>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/sparse/rows.hpp>

namespace tessel::detail::sparse {

/// Raises a maximum to the bits of |x|. NaN is largest.
TESSEL_FUNCTION void raise_to(u64& maximum, double x) { maximum = max(maximum, pivot_magnitude(x)); }

/// The sum of the magnitudes in each row, times `scale`.
template <class T>
struct RowNorms {
  SparseRows<T> rows;
  RealOf<T> scale;

  TESSEL_FUNCTION void operator()(i64 row, u64 (&maxima)[1]) const {
    double sum = 0;
    rows.for_row(row, [&](i64 /*column*/, const T& value) { sum = rounded_sum(sum, modulus(scaled(value, scale))); });
    raise_to(maxima[0], sum);
  }
};

/// sum + a x, with each step rounded: an fma is a library call on a host that was not compiled for it.
template <class T>
TESSEL_FUNCTION T plus_product(const T& sum, const T& a, const T& x) {
  if constexpr (is_real<T>) {
    return rounded_sum(sum, rounded_product(a, x));
  } else {
    const Rounded<RealOf<T>> re = a.real();
    const Rounded<RealOf<T>> im = a.imag();
    return plus(sum, T((re * x.real() - im * x.imag()).value, (re * x.imag() + im * x.real()).value));
  }
}

/// What RowErrors finds. `componentwise` is the backward error of Oettli and Prager, the largest |r| / (|A| |x| + |b|)
/// of any row, as LAPACK's gerfs has it. `per_root_of_terms` divides each row's by the root of its number of terms,
/// with which the residual's own rounding error grows.
enum Measure { x_norm, b_norm, residual_norm, componentwise, per_root_of_terms, measures };

/// An index is a row, a column or both. If `residual` is null, only the three norms are found.
template <class T>
struct RowErrors {
  static constexpr double least = std::numeric_limits<RealOf<T>>::min();
  static constexpr double most = std::numeric_limits<double>::max();

  SparseRows<T> rows;
  i64 row_count;
  i64 col_count;
  Strided<const T> x;
  Strided<const T> b;
  Strided<T> residual;

  TESSEL_FUNCTION void operator()(i64 i, u64 (&maxima)[measures]) const {
    if (i < col_count) {
      raise_to(maxima[x_norm], modulus(x[i]));
    }
    if (i < row_count) {
      residual.data != nullptr ? measure_row<true>(i, maxima) : measure_row<false>(i, maxima);
    }
  }

  /// Below the normal numbers rounding errors stop shrinking; and a size that overflows must not excuse a residual.
  TESSEL_FUNCTION static double error_of(double residual_size, double size) {
    return rounded_quotient(residual_size, is_finite(size) ? max(size, +least) : +most);
  }

  /// Whether `measure_on_cpu` takes it, if T is real.
  [[nodiscard]] bool is_plain() const {
    return row_count == col_count && rows.columns.are_ints() && rows.values.stride == 1 && x.stride == 1 &&
           b.stride == 1 && residual.stride == 1;
  }

  /// The same for a share of the indices. Compiled in lib/src.
  void measure_on_cpu(const Share& share, u64 (&maxima)[measures]) const;

 private:
  template <bool Componentwise>
  TESSEL_FUNCTION void measure_row(i64 row, u64 (&maxima)[measures]) const {
    T product{};
    double size = modulus(b[row]);
    raise_to(maxima[b_norm], size);
    rows.for_row(row, [&](i64 column, const T& value) {
      product = plus_product(product, value, x[column]);
      if constexpr (Componentwise) {
        size = plus_product(size, modulus(value), modulus(x[column]));
      }
    });
    const T r = plus(b[row], -product);
    raise_to(maxima[residual_norm], modulus(r));
    if constexpr (Componentwise) {
      residual[row] = r;
      const double error = error_of(modulus(r), size);
      const auto terms = static_cast<double>(rows.starts[row + 1] - rows.starts[row] + 1);
      raise_to(maxima[componentwise], error);
      raise_to(maxima[per_root_of_terms], rounded_quotient(error, rounded_root(terms)));
    }
  }
};

}  // namespace tessel::detail::sparse
