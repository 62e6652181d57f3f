// The GEMM of the CPU's LU. Each product does c(i, j) = minus_product(c(i, j), l(i, k), u(k, j)) for k ascending.
//
// For float and double, gemm_highway.cpp defines them with run-time SIMD dispatch; in a build without Highway,
// gemm_portable.cpp does, with the plain loops that complex numbers always take.
#pragma once

#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/strided.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::lu::gemm {

inline constexpr int plain_band_rows = 24;

template <class T>
void plain_subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  simd::with_fma([=] {
    const bool by_columns = c.row_stride == 1;
    for (int line = 0; line < (by_columns ? c.cols : c.rows); ++line) {
      for (int k = 0; k < l.cols; ++k) {
        if (by_columns) {
          T* const __restrict to = &c(0, line);
          const T* const from = &l(0, k);
          const T factor = u(k, line);
          for (int i = 0; i < c.rows; ++i) {
            to[i] = minus_product(to[i], from[i], factor);
          }
        } else {
          T* const __restrict to = &c(line, 0);
          const T* const from = &u(k, 0);
          const T factor = l(line, k);
          for (int j = 0; j < c.cols; ++j) {
            to[j] = minus_product(to[j], factor, from[j]);
          }
        }
      }
    }
  });
}

template <class T>
void plain_subtract_packed(const Matrix<T>& c, const T* bands, const Matrix<const T>& u) {
  for (int top = 0; top < c.rows; top += plain_band_rows) {
    const int rows = min(plain_band_rows, c.rows - top);
    plain_subtract_product(c.block(top, 0, rows, c.cols),
                           column_major_matrix(bands + i64{top} * u.rows, rows, u.rows, plain_band_rows), u);
  }
}

template <class Real>
struct Products {
  int band_rows;
  void (*subtract_product)(const Matrix<Real>& c, const Matrix<const Real>& l, const Matrix<const Real>& u);
  void (*subtract_packed)(const Matrix<Real>& c, const Real* bands, const Matrix<const Real>& u);
};

template <class T>
inline constexpr Products<T> plain_products{plain_band_rows, plain_subtract_product<T>, plain_subtract_packed<T>};

Products<float> best_products(float /*tag*/);
Products<double> best_products(double /*tag*/);

template <class T>
const Products<T>& products() {
  if constexpr (is_real<T>) {
    static const Products<T> best = best_products(T{});
    return best;
  } else {
    return plain_products<T>;
  }
}

/// The columns of c and l are contiguous, or else the rows of c and u.
template <class T>
void subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  products<T>().subtract_product(c, l, u);
}

/// A packed l is cut into bands of this many rows. Each is column-major, and the last is padded with zeros.
template <class T>
int band_rows() {
  return products<T>().band_rows;
}

/// The columns of c are contiguous, and the rows of u.
template <class T>
void subtract_packed(const Matrix<T>& c, const T* bands, const Matrix<const T>& u) {
  products<T>().subtract_packed(c, bands, u);
}

}  // namespace tessel::detail::lu::gemm
