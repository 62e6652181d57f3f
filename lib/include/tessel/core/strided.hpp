// What kernels see of a View. Kernels take these, so one instantiation serves every layout and memory trait.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail {

/// A sequence whose elements are `stride` apart. Its length is kept elsewhere.
template <class T>
struct Strided {
  T* data = nullptr;
  i64 stride = 1;

  TESSEL_FUNCTION T& operator[](i64 i) const { return data[i * stride]; }
  /// The sequence that starts at element i.
  TESSEL_FUNCTION Strided from(i64 i) const { return {data + i * stride, stride}; }
  TESSEL_FUNCTION Strided<const T> read_only() const { return {data, stride}; }
  /// The first n elements, last first.
  TESSEL_FUNCTION Strided reversed(i64 n) const { return {data != nullptr ? data + (n - 1) * stride : data, -stride}; }
};

template <class T>
struct Matrix {
  T* data = nullptr;
  int rows = 0;
  int cols = 0;
  i64 row_stride = 1;
  i64 col_stride = 1;

  TESSEL_FUNCTION T& operator()(int i, int j) const { return data[i * row_stride + j * col_stride]; }
  TESSEL_FUNCTION Matrix block(int i, int j, int block_rows, int block_cols) const {
    return {data + i * row_stride + j * col_stride, block_rows, block_cols, row_stride, col_stride};
  }
  TESSEL_FUNCTION Matrix transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  TESSEL_FUNCTION Matrix<const T> read_only() const { return {data, rows, cols, row_stride, col_stride}; }
  /// Whether walking down a column is the cheaper direction.
  TESSEL_FUNCTION bool column_major() const { return row_stride <= col_stride; }
};

template <class T>
TESSEL_FUNCTION Matrix<T> column_major_matrix(T* data, int rows, int cols, i64 col_stride) {
  return {data, rows, cols, 1, col_stride};
}

}  // namespace tessel::detail
