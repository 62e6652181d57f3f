// c -= l x for one column, which is bound by reading l. So that is read where it lies, and the next block is fetched
// meanwhile.
#pragma once

#include "backend/fma_target.hpp"
#include "lu/cpu/kernels.hpp"

namespace tessel::detail::block_tridiagonal {

/// Where l's columns are contiguous. Takes them from k on, `Steps` in one pass, and then fewer.
template <int Steps, class T>
void subtract_columns(T* __restrict c, const Matrix<const T> l, const T* x, lu::Lines later, int k = 0) {
  for (; k + Steps <= l.cols; k += Steps) {
    later.prefetch(static_cast<int>(Steps * l.rows * sizeof(T) / 64) + 1);
    T unknowns[Steps];
    __builtin_memcpy(static_cast<void*>(unknowns), x + k, sizeof unknowns);
    const T* __restrict const first = &l(0, k);
    for (int i = 0; i < l.rows; ++i) {
      T sum = c[i];
      for (int step = 0; step < Steps; ++step) {
        sum = minus_product(sum, first[i + step * l.col_stride], unknowns[step]);
      }
      c[i] = sum;
    }
  }
  if constexpr (Steps > 1) {
    subtract_columns<1>(c, l, x, later, k);
  }
}

/// For any strides. Takes rows from `top` on, with `Rows` sums in registers, and then with fewer.
template <int Rows, class T>
void subtract_rows(T* c, const Matrix<const T> l, const T* x, lu::Lines later, int top = 0) {
  for (; top + Rows <= l.rows; top += Rows) {
    T sums[Rows];
    for (int i = 0; i < Rows; ++i) {
      sums[i] = c[top + i];
    }
    for (int k = 0; k < l.cols; ++k) {
      later.prefetch(1);
      for (int i = 0; i < Rows; ++i) {
        sums[i] = minus_product(sums[i], l(top + i, k), x[k]);
      }
    }
    for (int i = 0; i < Rows; ++i) {
      c[top + i] = sums[i];
    }
  }
  if constexpr (Rows > 1) {
    subtract_rows<Rows / 2>(c, l, x, later, top);
  }
}

template <class T>
void subtract_thin_product(T* c, const Matrix<const T>& l, const T* x, lu::Lines later) {
  simd::with_fma([&] {
    l.row_stride == 1 ? subtract_columns<4>(c, l, x, later) : subtract_rows<is_real<T> ? 8 : 4>(c, l, x, later);
  });
}

}  // namespace tessel::detail::block_tridiagonal
