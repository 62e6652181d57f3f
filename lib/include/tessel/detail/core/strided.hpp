// What kernels see of a View. Kernels take these, so one instantiation serves every layout and memory trait.
#pragma once

#include <tessel/detail/core/bits.hpp>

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
  TESSEL_FUNCTION Strided<T> column(int j) const { return {data + j * col_stride, row_stride}; }
  /// The last row first.
  TESSEL_FUNCTION Matrix upside_down() const {
    return {rows > 0 && cols > 0 ? &(*this)(rows - 1, 0) : data, rows, cols, -row_stride, col_stride};
  }
  /// The last row and column first, so that an upper triangle becomes a lower one.
  TESSEL_FUNCTION Matrix rotated() const { return upside_down().transposed().upside_down().transposed(); }
  /// Whether walking down a column is the cheaper direction.
  TESSEL_FUNCTION bool column_major() const { return max(row_stride, -row_stride) <= max(col_stride, -col_stride); }
};

/// Matrices of one shape, `stride` apart. Their number is kept elsewhere.
template <class T>
struct Matrices : Matrix<T> {
  i64 stride = 0;

  TESSEL_FUNCTION Matrix<T> operator[](i64 index) const {
    return {this->data + index * stride, this->rows, this->cols, this->row_stride, this->col_stride};
  }
  TESSEL_FUNCTION Matrices from(i64 index) const { return {(*this)[index], stride}; }
  TESSEL_FUNCTION Matrices block(int i, int j, int block_rows, int block_cols) const {
    return {Matrix<T>::block(i, j, block_rows, block_cols), stride};
  }
  TESSEL_FUNCTION Matrices transposed() const { return {Matrix<T>::transposed(), stride}; }
  TESSEL_FUNCTION Matrices upside_down() const { return {Matrix<T>::upside_down(), stride}; }
  TESSEL_FUNCTION Matrices rotated() const { return {Matrix<T>::rotated(), stride}; }
  TESSEL_FUNCTION Matrices<const T> read_only() const { return {Matrix<T>::read_only(), stride}; }
  /// Whether the same entry of the next matrix is nearer than the next entry of this one.
  TESSEL_FUNCTION bool interleaved() const {
    return stride > 0 && stride < this->row_stride && (this->cols == 1 || stride < this->col_stride);
  }
};

/// For a kernel that writes its matrices in some calls, and only reads them in this one.
template <class T>
Matrices<T> writable(const Matrices<const T>& a) {
  return {{const_cast<T*>(a.data), a.rows, a.cols, a.row_stride, a.col_stride}, a.stride};
}

template <class T>
TESSEL_FUNCTION Matrix<T> column_major_matrix(T* data, int rows, int cols, i64 col_stride) {
  return {data, rows, cols, 1, col_stride};
}

}  // namespace tessel::detail
