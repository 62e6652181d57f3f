// The dense LU and substitution of unblocked.hpp, with their bits, for a GPU's lone thread. A few rows of one column
// stay in registers while they take all earlier steps, so a product costs one load, and no load waits for a store.
#pragma once

#include <tessel/detail/lu/unblocked.hpp>

namespace tessel::detail::lu {

/// The group for which the functions below are chosen.
struct LoneThread : SingleThread {};

template <class T>
struct ColumnPiece {
  static constexpr int rows = sizeof(T) > 8 ? 4 : 8;
  T entries[rows];

  /// Zeros follow the first `count`.
  TESSEL_FUNCTION static ColumnPiece load(Strided<const T> from, int count) {
    ColumnPiece piece;
    TESSEL_UNROLL
    for (int i = 0; i < rows; ++i, from = from.from(1)) {
      piece.entries[i] = i < count ? *from.data : T{};
    }
    return piece;
  }

  /// Calls visit(i, entry).
  template <class Visit>
  TESSEL_FUNCTION void each(int count, const Visit& visit) const {
    TESSEL_UNROLL
    for (int i = 0; i < rows; ++i) {
      if (i < count) {
        visit(i, entries[i]);
      }
    }
  }

  /// Takes a step with the multipliers of the `count` rows after the first `Dropped`, which then move up by so many.
  template <int Dropped>
  TESSEL_FUNCTION void subtract(Strided<const T> multipliers, int count, const T& u) {
    const ColumnPiece l = load(multipliers, min(count, rows - Dropped));
    TESSEL_UNROLL
    for (int i = 0; i + Dropped < rows; ++i) {
      entries[i] = minus_product(entries[i + Dropped], l.entries[i], u);
    }
  }
};

/// Takes the column x through the first `steps` of a solve with the lower triangle of `l`. Calls see(i, entry) for each
/// row after those.
template <class T, class See>
TESSEL_FUNCTION void take_steps(const Matrix<const T>& l, Strided<T> x, int steps, bool unit, const See& see) {
  using Piece = ColumnPiece<T>;
  TESSEL_UNROLL_BY(1)
  for (int top = 0; top < l.rows; top += Piece::rows) {
    const int end = min(top + Piece::rows, l.rows);
    Piece piece = Piece::load(x.read_only().from(top), end - top);
    Strided<const T> along = l.transposed().column(top);
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k < min(top, steps); ++k, along = along.from(1)) {
      piece.template subtract<0>({along.data, l.row_stride}, end - top, x[k]);
    }
    int row = top;
    TESSEL_UNROLL_BY(1)
    for (Strided<const T> below{along.data, l.row_stride}; row < min(end, steps); ++row) {
      const T unknown = unit ? piece.entries[0] : unknown_of(piece.entries[0], *below.data);
      below = below.from(1);
      piece.template subtract<1>(below, end - row - 1, unknown);
      below.data += l.col_stride;
      x[row] = unknown;
    }
    Strided<T> to = x.from(row);
    piece.each(end - row, [&](int i, const T& entry) {
      *to.data = entry;
      to = to.from(1);
      see(row + i, entry);
    });
  }
}

template <class T>
TESSEL_FUNCTION int eliminate_dense(const LoneThread& thread, const Matrix<T>& a, Strided<int> pivots, bool pivoting,
                                    const Matrix<T>& b) {
  using Piece = ColumnPiece<T>;
  int status = 0;
  TESSEL_UNROLL_BY(1)
  for (int k = 0; k < a.cols; ++k) {
    int row = k;
    T pivot{};
    take_steps(a.read_only(), a.column(k), k, true, [&](int i, const T& entry) {
      if (i == k || (pivoting && pivot_magnitude(entry) > pivot_magnitude(pivot))) {
        row = i;
        pivot = entry;
      }
    });
    if (k >= a.rows) {
      continue;
    }
    status = status_after(status, k, pivot);
    if (pivots.data != nullptr) {
      pivots[k] = row;
    }
    swap_rows(thread, a, k, row, 0, a.cols);
    swap_rows(thread, b, k, row, 0, b.cols);
    TESSEL_UNROLL_BY(1)
    for (int top = k + 1; top < a.rows; top += Piece::rows) {
      Strided<T> to = a.column(k).from(top);
      Piece::load(to.read_only(), a.rows - top).each(a.rows - top, [&](int /*i*/, const T& entry) {
        *to.data = multiplier(entry, pivot);
        to = to.from(1);
      });
    }
  }
  return status;
}

template <class T>
TESSEL_FUNCTION void solve_triangles(const LoneThread& /*thread*/, const Matrix<const T>& a, const Matrix<T>& b,
                                     bool transposed) {
  TESSEL_UNROLL_BY(1)
  for (int sweep = 0; sweep < 2 * b.cols && a.rows > 0; ++sweep) {
    const bool upper = sweep % 2 == 1;
    take_steps(upper ? a.rotated() : a, (upper ? b.upside_down() : b).column(sweep / 2), a.rows, upper == transposed,
               [](int /*i*/, const T& /*entry*/) {});
  }
}

}  // namespace tessel::detail::lu
