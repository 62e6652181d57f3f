// Steps for for_each_index that measure a sparse matrix, or a solution, row by row. Each writes a vector of the
// matrix's type, for Kokkos Kernels to take its norm.
#pragma once

#include <limits>
#include <tessel/detail/sparse/rows.hpp>

namespace tessel::detail::sparse {

/// The sum of the magnitudes in each row, times `scale`.
template <class T>
struct RowNorms {
  SparseRows<T> rows;
  double scale;
  Strided<T> norms;

  TESSEL_FUNCTION double read(i64 row) const {
    double sum = 0;
    rows.for_row(row,
                 [&](i64 /*column*/, const T& value) { sum += modulus(scaled(value, static_cast<RealOf<T>>(scale))); });
    return sum;
  }
  TESSEL_FUNCTION void write(i64 row, double sum) const { norms[row] = static_cast<RealOf<T>>(sum); }
};

/// The componentwise backward error of Oettli and Prager, |r| / (|A| |x| + |b|) in each row, as LAPACK's gerfs has it.
template <class T>
struct RowErrors {
  static constexpr double least = std::numeric_limits<RealOf<T>>::min();
  static constexpr double most = std::numeric_limits<double>::max();

  SparseRows<T> rows;
  Strided<const T> x;
  Strided<const T> b;
  Strided<const T> residual;
  /// Whether to divide by the root of the row's number of terms, with which the residual's own rounding error grows.
  bool per_term;
  Strided<T> errors;

  TESSEL_FUNCTION double read(i64 row) const {
    double size = modulus(b[row]);
    double terms = 1;
    rows.for_row(row, [&](i64 column, const T& value) {
      size += modulus(value) * modulus(x[column]);
      terms += 1;
    });
    // Below the normal numbers rounding errors stop shrinking; and a size that overflows must not excuse a residual.
    const double error = modulus(residual[row]) / (is_finite(size) ? max(size, +least) : +most);
    return per_term ? error / rounded_root(terms) : error;
  }
  TESSEL_FUNCTION void write(i64 row, double error) const { errors[row] = static_cast<RealOf<T>>(error); }
};

}  // namespace tessel::detail::sparse
