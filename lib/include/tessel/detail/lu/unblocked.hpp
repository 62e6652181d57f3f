// Unblocked right-looking LU with partial pivoting, and substitution, as LAPACK's getf2 and getrs, by any group of
// threads (the interface is in team/single_thread.hpp). This defines the result: every faster kernel gives these bits.
//
// Each step finds the pivot, swaps two rows, divides the column, and makes a rank-1 update. Unlike getf2, it divides by
// the pivot and does not multiply by its reciprocal.
//
// A barrier must come before each function, and each ends with one after its last access.
#pragma once

#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/single_thread.hpp>

namespace tessel::detail::lu {

/// Swaps two rows within columns [begin, end).
template <class Group, class T>
TESSEL_FUNCTION void swap_rows(const Group& team, const Matrix<T>& a, int row, int other, int begin, int end) {
  team.each(row == other ? 0 : end - begin,
            [&](int j) { detail::swap_values(a(row, begin + j), a(other, begin + j)); });
}

/// b[k+1:end, begin:cols_end] -= a[k+1:end, k] b[k, begin:cols_end]
template <class Group, class T>
TESSEL_FUNCTION void apply_step(const Group& team, const Matrix<const T>& a, const Matrix<T>& b, int k, int end,
                                int begin, int cols_end) {
  if (k + 1 < end && begin < cols_end) {
    const Matrix<T> c = b.block(k + 1, begin, end - k - 1, cols_end - begin);
    const Strided<const T> l = a.column(k).from(k + 1);
    const Strided<const T> u = b.read_only().transposed().column(k).from(begin);
    team.each(c.rows, c.cols, c.column_major(), [&](int i, int j) { c(i, j) = minus_product(c(i, j), l[i], u[j]); });
  }
}

/// Factors `a`, and gives every thread the status. The rows of `b`, which may be empty, are swapped with a's, and
/// `pivots` may be null. In a band, as in LAPACK, multipliers stay in the row in which they were made.
template <class Group, class T>
TESSEL_FUNCTION int eliminate(const Group& team, const Matrix<T>& a, Strided<int> pivots, bool pivoting,
                              const Band& band = {}, const Matrix<T>& b = {}) {
  int status = 0;
  int cols_end = 0;  // no pivot row so far reaches further
  for (int k = 0; k < min(a.rows, a.cols); ++k) {
    const int end = k + 1 + min(band.lower, a.rows - k - 1);
    const int row = pivoting ? team.argmax(k, end, [&](int i) { return pivot_magnitude(a(i, k)); }) : k;
    const T pivot = a(row, k);
    status = status_after(status, k, pivot);
    cols_end = max(cols_end, static_cast<int>(min<i64>(a.cols, i64{row} + 1 + band.upper)));
    team.barrier();  // the column is read before it is changed

    team.each(pivots.data != nullptr ? 1 : 0, [&](int /*only*/) { pivots[k] = row; });
    swap_rows(team, a, k, row, band.dense() ? 0 : k, cols_end);
    swap_rows(team, b, k, row, 0, b.cols);
    team.barrier();  // the rows are in place before they are divided

    team.each(end - k - 1, [&](int i) { a(k + 1 + i, k) = multiplier(a(k + 1 + i, k), pivot); });
    team.barrier();  // multipliers are complete before they are used

    apply_step(team, a.read_only(), a, k, end, k + 1, cols_end);
    team.barrier();  // the next column is final before its pivot is sought
  }
  return status;
}

template <class Group, class T>
TESSEL_FUNCTION int eliminate_dense(const Group& team, const Matrix<T>& a, Strided<int> pivots, bool pivoting,
                                    const Matrix<T>& b) {
  return eliminate(team, a, pivots, pivoting, {}, b);
}

/// Solves with the lower triangle of `a`, which has `width` diagonals below the main one. If `pivots` is not null, each
/// step starts with its row swap.
template <class Group, class T>
TESSEL_FUNCTION void solve_lower(const Group& team, const Matrix<const T>& a, const Matrix<T>& b, bool unit,
                                 int width = Band::whole, Strided<const int> pivots = {}) {
  for (int k = 0; k < a.rows; ++k) {
    if (pivots.data != nullptr) {
      swap_rows(team, b, k, pivots[k], 0, b.cols);
    }
    team.each(unit ? 0 : b.cols, [&](int j) { b(k, j) = unknown_of(b(k, j), a(k, k)); });
    team.barrier();  // this unknown is final before the other rows use it

    apply_step(team, a, b, k, k + 1 + min(width, a.rows - k - 1), 0, b.cols);
    team.barrier();  // the next row is updated before it is solved
  }
}

/// Applies all swaps to the rows of b, or undoes them.
template <class Group, class T>
TESSEL_FUNCTION void permute_rows(const Group& team, Strided<const int> pivots, const Matrix<T>& b, bool undo) {
  team.each(b.cols, [&](int j) {
    for (int step = 0; step < b.rows; ++step) {
      const int k = undo ? b.rows - 1 - step : step;
      detail::swap_values(b(k, j), b(pivots[k], j));
    }
  });
  team.barrier();  // rows are in place before they are used
}

/// Solves with both triangles of dense factors; see SubstituteJob::transposed.
template <class Group, class T>
TESSEL_FUNCTION void solve_triangles(const Group& team, const Matrix<const T>& a, const Matrix<T>& b, bool transposed) {
  solve_lower(team, a, b, !transposed);
  solve_lower(team, a.rotated(), b.upside_down(), transposed);
}

template <class Group, class T>
TESSEL_FUNCTION void substitute(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                const Matrix<T>& b, bool transposed) {
  if (!transposed) {
    permute_rows(team, pivots, b, false);
  }
  solve_triangles(team, a, b, transposed);
  if (transposed) {
    permute_rows(team, pivots, b, true);
  }
}

/// By one thread.
template <class T>
TESSEL_FUNCTION bool all_finite_in(const Matrix<T>& b) {
  bool finite = true;
  SingleThread::each(b.rows, b.cols, b.column_major(), [&](int i, int j) { finite = finite && all_finite(b(i, j)); });
  return finite;
}

}  // namespace tessel::detail::lu
