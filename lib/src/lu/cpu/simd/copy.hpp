// Copies between layouts. Where a length is no multiple of a vector's, the last vector overlaps the one before.

template <class T>
TESSEL_INLINE void copy_run(const T* from, T* to, int size) {
  const int last = size - entries_in_vector<T>;
  for (int i = 0; i < last; i += entries_in_vector<T>) {
    store_reals(load_reals(from + i), to + i);
  }
  store_reals(load_reals(from + last), to + last);
}

/// One of two matrices whose entries alternate. With the stride a constant, the compiler takes vectors.
template <class T>
TESSEL_INLINE void copy_every_other(const T* __restrict from, T* __restrict to, int size) {
  for (i64 i = 0; i < size; ++i) {
    to[i] = from[2 * i];
  }
}

/// Makes the entries of `Count` runs alternate.
template <int Count, class T>
TESSEL_INLINE void interleave(const T* __restrict from, i64 stride, T* __restrict to, int size) {
  for (i64 i = 0; i < size; ++i) {
    for (int k = 0; k < Count; ++k) {
      to[Count * i + k] = from[k * stride + i];
    }
  }
}

/// From contiguous rows to contiguous columns. Few lines are open at a time, since at a stride of a power of two they
/// all share one set of the cache.
template <int Count, class T>
TESSEL_INLINE void transpose(const Matrix<const T> from, const Matrix<T> to) {
  constexpr int block_rows = 64;
  for (int top = 0; top < to.rows; top += block_rows) {
    for (int left = 0; left < to.cols; left += entries_in_line<T>) {
      for (int row = top; row < min(top + block_rows, to.rows); row += lanes<T>) {
        const int i = min(row, to.rows - lanes<T>);
        for (int col = left; col < min(left + entries_in_line<T>, to.cols); col += Count) {
          const int j = min(col, to.cols - Count);
          const Columns<T, Count> columns(from.data + i * from.row_stride + j, from.row_stride);
          TESSEL_UNROLLED
          for (int c = 0; c < Count; ++c) {
            store(columns[c], to.data + i + (j + c) * to.col_stride);
          }
        }
      }
    }
  }
}

template <class T>
TESSEL_INLINE void copy_entries(const Matrix<const T> from, const Matrix<T> to) {
  constexpr int block_rows = 8;
  for (int top = 0; top < to.rows; top += block_rows) {
    for (int j = 0; j < to.cols; ++j) {
      for (int i = top; i < min(top + block_rows, to.rows); ++i) {
        to(i, j) = from(i, j);
      }
    }
  }
}

template <class T>
void copy(Matrix<const T> from, Matrix<T> to) {
  if (to.cols > 1 && (to.rows == 1 || !to.column_major())) {
    from = from.transposed();
    to = to.transposed();
  }
  if (to.row_stride < 0) {
    from = from.upside_down();
    to = to.upside_down();
  }
  if (from.col_stride < 0) {
    from = from.rotated().upside_down();
    to = to.rotated().upside_down();
  }
  if (to.row_stride == 1 && from.row_stride == 1 && to.rows >= entries_in_vector<T>) {
    for (int j = 0; j < to.cols; ++j) {
      copy_run(from.data + j * from.col_stride, to.data + j * to.col_stride, to.rows);
    }
  } else if (to.row_stride == 1 && from.col_stride == 1 && to.rows >= lanes<T> && to.cols >= entries_in_block<T>) {
    to.cols >= entries_in_vector<T> ? transpose<entries_in_vector<T>>(from, to)
                                    : transpose<entries_in_block<T>>(from, to);
  } else if (to.row_stride == 1 && from.row_stride == 2) {
    for (int j = 0; j < to.cols; ++j) {
      copy_every_other(from.data + j * from.col_stride, to.data + j * to.col_stride, to.rows);
    }
  } else if (to.row_stride == 1 && to.rows == 2 && to.col_stride == 2 && from.col_stride == 1) {
    interleave<2>(from.data, from.row_stride, to.data, to.cols);
  } else {
    copy_entries(from, to);
  }
}
