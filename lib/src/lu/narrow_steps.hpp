// Steps of the narrow LU, for one thread, on column-major blocks. Each gives the bits of plain elimination, because
// every entry still takes its updates in ascending k.
#pragma once

#include <tessel/lu/job.hpp>
#include <tessel/lu/tuning.hpp>

#include "simd/kernels.hpp"

namespace tessel::detail {

/// For any layouts; walks `to` or `from`, whichever is not column-major, along its rows.
template <class T>
void copy_block(Matrix<const T> from, Matrix<T> to) {
  if (!from.column_major() || !to.column_major()) {
    from = from.transposed();
    to = to.transposed();
  }
  for (int j = 0; j < to.cols; ++j) {
    for (int i = 0; i < to.rows; ++i) {
      to(i, j) = from(i, j);
    }
  }
}

/// Overwrites b with the solution for the unit lower triangle of the square l.
template <class T>
void solve_unit_lower(const Matrix<const T>& l, const Matrix<T>& b) {  // NOLINT(misc-no-recursion): halves the order
  if (l.rows > 1) {
    const int top = l.rows / 2;
    const int bottom = l.rows - top;
    solve_unit_lower(l.block(0, 0, top, top), b.block(0, 0, top, b.cols));
    simd::subtract_product(b.block(top, 0, bottom, b.cols), l.block(top, 0, bottom, top),
                           b.read_only().block(0, 0, top, b.cols));
    solve_unit_lower(l.block(top, top, bottom, bottom), b.block(top, 0, bottom, b.cols));
  }
}

/// Eliminates a staged panel, which is the block of a larger matrix that starts at (first, first).
template <class T>
class PanelEliminator {
 public:
  PanelEliminator(const Matrix<T>& panel, int first, const FactorJob<T>& job) : a_(panel), first_(first), job_(job) {}

  /// Columns [begin, end), which have had the updates of all earlier ones. Taking them in halves makes most of the work
  /// a matrix product.
  void eliminate(int begin, int end) const {  // NOLINT(misc-no-recursion): halves the width
    if (end - begin == 1) {
      eliminate_column(begin);
    }
    if (end - begin <= 1) {
      return;
    }
    const int middle = (begin + end) / 2;
    const int left = middle - begin;
    const int right = end - middle;
    const Matrix<const T> done = a_.read_only();
    eliminate(begin, middle);
    solve_unit_lower(done.block(begin, begin, left, left), a_.block(begin, middle, left, right));
    simd::subtract_product(a_.block(middle, middle, a_.rows - middle, right),
                           done.block(middle, begin, a_.rows - middle, left), done.block(begin, middle, left, right));
    eliminate(middle, end);
  }

 private:
  void eliminate_column(int k) const {
    T* const column = &a_(0, k);
    int row = k;
    if (job_.pivoting) {
      auto best = pivot_merit(column[k]);
      for (int i = k + 1; i < a_.rows; ++i) {
        if (const auto merit = pivot_merit(column[i]); merit > best) {
          best = merit;
          row = i;
        }
      }
    }
    job_.pivots[first_ + k] = first_ + row;
    for (int j = 0; j < a_.cols && row != k; ++j) {
      exchange(a_(k, j), a_(row, j));
    }
    const T pivot = column[k];
    *job_.status = status_after(*job_.status, first_ + k, pivot);
    if (!is_zero(pivot)) {
      for (int i = k + 1; i < a_.rows; ++i) {
        column[i] /= pivot;
      }
    }
  }

  Matrix<T> a_;
  int first_;
  const FactorJob<T>& job_;
};

}  // namespace tessel::detail
