// A GEMM of blocks in any layout, by one thread and with little scratch.
#pragma once

#include "lu/cpu/strip.hpp"

namespace tessel::detail::lu {

template <class T>
class BlockProduct {
 public:
  /// c -= l u
  void subtract(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
    const Kernels<T>& simd = kernels<T>();
    if (c.cols > 1 && goes_by_rows(c)) {
      each_packed_band(simd.subtract_transposed, c.transposed(), u.transposed(), l.transposed());
    } else {
      each_packed_band(simd.subtract_product, c, l, u);
    }
  }

 private:
  static constexpr int depth = 64;
  static constexpr int most_band_rows = 256 / sizeof(T);

  template <class Subtract>
  void each_packed_band(Subtract kernel, const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
    const Kernels<T>& simd = kernels<T>();
    const int width = c.row_stride == 1 ? c.cols : +depth;
    for (int top = 0; top < c.rows; top += simd.band_rows) {
      for (int left = 0; left < c.cols; left += width) {
        const Matrix<T> given = c.block(top, left, min(simd.band_rows, c.rows - top), min(width, c.cols - left));
        const Matrix<T> part =
            c.row_stride == 1 ? given : column_major_matrix(c_, given.rows, given.cols, simd.band_rows);
        if (c.row_stride != 1) {
          simd.copy(given.read_only(), part);
        }
        for (int k = 0; k < l.cols; k += depth) {
          const int steps = min(depth, l.cols - k);
          simd.pack(l.block(top, k, part.rows, steps), band_);
          kernel(part, {band_, simd.band_rows, 0}, u.block(k, left, steps, part.cols));
        }
        if (c.row_stride != 1) {
          simd.copy(part.read_only(), given);
        }
      }
    }
  }

  alignas(64) T band_[most_band_rows * depth];
  alignas(64) T c_[most_band_rows * depth];
};

}  // namespace tessel::detail::lu
