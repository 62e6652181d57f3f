// The matrix of `tessel solve` as it was read, dense or sparse, and what is made of it on the host.
#pragma once

#include <complex>
#include <cstddef>
#include <optional>
#include <vector>

#include "cli/kernels/kernels.hpp"

namespace tessel::cli {

/// Real or complex numbers, with the last index fastest.
struct Numbers {
  std::vector<double> real;
  std::optional<std::vector<double>> imaginary;

  [[nodiscard]] std::complex<double> operator[](std::size_t i) const {
    return {real[i], imaginary ? (*imaginary)[i] : 0};
  }
};

/// Powers of two by which to multiply each row and each column, as their exponents. With none, nothing is scaled.
struct Scaling {
  std::vector<int> rows;
  std::vector<int> columns;
};

class SquareMatrix {
 public:
  /// With `positions`, as a sparse Array has them, all other entries are zero.
  SquareMatrix(std::size_t n, Numbers entries, std::optional<std::vector<std::size_t>> positions);

  [[nodiscard]] std::size_t size() const { return n_; }
  [[nodiscard]] bool is_complex() const { return entries_.imaginary.has_value(); }
  [[nodiscard]] Numbers row_sums() const;

  /// The form that the matrix allows, with no entries yet. A band must take at most half of the dense matrix's memory.
  [[nodiscard]] StoredMatrix form(bool complex) const;
  /// The scaled matrix, or its transpose, in that form.
  [[nodiscard]] StoredMatrix stored(StoredMatrix form, const Scaling& scaling, bool transposed) const;

  /// Brings the largest entry of each row, and then of each column, to between 1 and 2, as LAPACK's geequb does.
  [[nodiscard]] Scaling equilibration() const;
  [[nodiscard]] double one_norm(const Scaling& scaling) const;

  /// The largest, over the right-hand sides, of |b - A x| / (|A| |x| + |b|) in the infinity norm, for the scaled
  /// system.
  [[nodiscard]] double backward_error(const Numbers& x, const Numbers& b, const Scaling& scaling) const;

 private:
  /// Calls visit(row, column, entry), row after row.
  template <class Visit>
  void for_each(const Visit& visit) const;

  std::size_t n_;
  Numbers entries_;
  std::optional<std::vector<std::size_t>> positions_;
};

}  // namespace tessel::cli
