// What one thread does to a strip of columns, given a finished panel: row swaps, the TRSM of its top rows, and the GEMM
// of the rest. The GEMM's vectors lie along the strip's rows if those are contiguous, and otherwise down its columns.
#pragma once

#include <tessel/detail/lu/unblocked.hpp>

#include "lu/cpu/panel.hpp"

namespace tessel::detail::lu {

/// Applies some steps of the row swaps, or undoes them, walking along whichever lines are contiguous.
template <class T>
void swap_in_block(const Matrix<T> a, Strided<const int> pivots, Range steps, bool undo = false) {
  const auto each_swap = [&](const auto& swap) {
    for (int step = 0; step < steps.size(); ++step) {
      const int k = undo ? steps.end - 1 - step : steps.begin + step;
      swap(k, pivots[k]);
    }
  };
  constexpr int together = 4;
  int left = 0;
  for (; a.row_stride == 1 && left + together <= a.cols; left += together) {
    T* const columns = &a(0, left);
    each_swap([&](int row, int other) {
      for (int j = 0; j < together; ++j) {
        detail::swap_values(columns[row + j * a.col_stride], columns[other + j * a.col_stride]);
      }
    });
  }
  if (left + 1 == a.cols) {
    each_swap([&](int row, int other) { detail::swap_values(a(row, left), a(other, left)); });
  } else if (left < a.cols) {
    each_swap([&](int row, int other) { swap_rows(SingleThread(), a, row, other, left, a.cols); });
  }
}

template <class T>
bool goes_by_rows(const Matrix<T>& a) {
  return a.col_stride == 1 && !a.column_major();
}

/// Copies multipliers as Strip::update reads them. Rows that are a multiple of `cached_rows` down start as many times
/// l.cols further on.
template <class T>
void pack_multipliers(const Matrix<const T>& l, bool by_rows, T* to) {
  if (by_rows) {
    copy_block(l, Matrix<T>{to, l.rows, l.cols, l.cols, 1});
    return;
  }
  constexpr int block = tuning::cpu::cached_rows<T>;
  for (int top = 0; top < l.rows; top += block) {
    kernels<T>().pack(l.block(top, 0, min(block, l.rows - top), l.cols), to + i64{top} * l.cols);
  }
}

template <class T, int Cols>
struct StripScratch {
  BandScratch<T> band;
  alignas(64) T u[tuning::cpu::deep_panel<T> * Cols];
  alignas(64) T c[spread_stride<T>(tuning::cpu::cached_rows<T>) * tuning::cpu::panel];
};

template <class T>
class Strip {
 public:
  /// Solves the top rows, and keeps them packed.
  template <int Cols>
  Strip(const Matrix<const T>& triangle, const Matrix<T>& top, bool unit, bool by_rows, StripScratch<T, Cols>& scratch)
      : simd_(kernels<T>()),
        u_(column_major_matrix(scratch.u, top.rows, top.cols, top.rows)),
        staging_(scratch.c),
        by_rows_(by_rows) {
    for (int left = 0; left < top.cols; left += simd_.band_rows) {
      const Matrix<T> sides = top.block(0, left, top.rows, min(simd_.band_rows, top.cols - left));
      const Matrix<T> kept = u_.block(0, left, sides.rows, sides.cols);
      const Matrix<T> band = band_of(sides, by_rows ? kept.data : scratch.band.entries, simd_.band_rows).transposed();
      simd_.solve_band(triangle, band.transposed(), unit, {});
      if (!by_rows) {
        simd_.copy(band.read_only(), kept);
      }
      simd_.copy((by_rows || top.row_stride < 0 ? band : kept).read_only(), sides);
    }
  }

  /// Updates other rows of the strip, for which `l` is packed.
  void update(const Matrix<T>& c, const T* l) const {
    const int depth = u_.rows;
    if (by_rows_) {
      update_by_rows(c, {l, c.rows, depth, depth, 1});
      return;
    }
    if (c.row_stride == 1) {
      simd_.subtract_product(c, bands(l), u_.read_only());
      return;
    }
    constexpr int rows = tuning::cpu::cached_rows<T>;
    constexpr int cols = tuning::cpu::panel;
    for (int top = 0; top < c.rows; top += rows) {
      for (int left = 0; left < c.cols; left += cols) {
        const Matrix<T> part = c.block(top, left, min(rows, c.rows - top), min(cols, c.cols - left));
        const Matrix<T> staged = column_major_matrix(staging_, part.rows, part.cols, spread_stride<T>(rows));
        simd_.copy(part.read_only(), staged);
        simd_.subtract_product(staged, bands(l + i64{top} * depth), u_.read_only().block(0, left, depth, part.cols));
        simd_.copy(staged.read_only(), part);
      }
    }
  }

  /// By rows, `l` need not be packed.
  void update_by_rows(const Matrix<T>& c, const Matrix<const T>& l) const {
    simd_.subtract_transposed(c.transposed(), bands(u_.data), l.transposed());
  }

 private:
  [[nodiscard]] Bands<T> bands(const T* data) const { return {data, simd_.band_rows, i64{simd_.band_rows} * u_.rows}; }

  const Kernels<T>& simd_;
  Matrix<T> u_;  // by rows, its memory holds bands of the transpose instead
  T* staging_;
  bool by_rows_;
};

}  // namespace tessel::detail::lu
