// One thread factors a panel recursively, as LAPACK's getrf2, in a copy whose columns are padded for whole vectors.
#pragma once

#include "lu/cpu/kernels.hpp"
#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

/// A stride of an odd number of cache lines, so that a line across it spreads over the cache's sets.
template <class T>
constexpr int spread_stride(int entries) {
  constexpr int line = 64 / sizeof(T);
  return static_cast<int>(ceil_div(entries, line) | 1) * line;
}

/// Room for a band of the deepest triangle, with any instruction set.
template <class T>
struct BandScratch {
  alignas(64) T entries[max(tuning::cpu::deep_panel<T>, tuning::cpu::small_order) * (256 / sizeof(T))];
};

/// Copies at most a band of b's columns to `memory`, as solve_band takes them.
template <class T>
Matrix<T> band_of(const Matrix<T>& b, T* memory, int stride) {
  const Matrix<T> band = column_major_matrix(memory, b.cols, b.rows, stride);
  if (b.cols < stride) {
    __builtin_memset(static_cast<void*>(memory), 0, sizeof(T) * stride * b.rows);
  }
  copy_block(b.read_only().transposed(), band);
  return band;
}

/// Calls solve(band) for copies of all b's columns.
template <class T, class Solve>
void each_band(const Matrix<T>& b, BandScratch<T>& scratch, const Solve& solve) {
  const Kernels<T>& simd = kernels<T>();
  for (int left = 0; left < b.cols; left += simd.band_rows) {
    const Matrix<T> sides = b.block(0, left, b.rows, min(simd.band_rows, b.cols - left));
    const Matrix<T> band = band_of(sides, scratch.entries, simd.padded(sides.cols));
    solve(band);
    simd.copy(band.read_only(), sides.transposed());
  }
}

template <class T>
class Panel {
 public:
  static constexpr i64 elements(int rows, int cols) { return i64{stride(rows)} * cols; }

  /// Copies `from` to `memory`.
  Panel(const Matrix<const T>& from, T* memory)
      : simd_(kernels<T>()), a_(column_major_matrix(memory, from.rows, from.cols, stride(from.rows))) {
    simd_.copy(from, a_);
    for (int j = 0; j < a_.cols; ++j) {
      __builtin_memset(static_cast<void*>(&a_(a_.rows, j)), 0, padding * sizeof(T));
    }
  }

  [[nodiscard]] Matrix<const T> factors() const { return a_.read_only(); }

  /// Returns the status. It and the pivots count from the panel's own first row.
  int factor(Strided<int> pivots, bool pivoting, BandScratch<T>& scratch) const {
    const int steps = min(a_.rows, a_.cols);
    eliminate({0, steps}, pivots, pivoting, scratch);
    if (steps < a_.cols) {
      solve_rows({0, steps}, a_.cols, scratch);
    }
    int status = 0;
    for (int k = 0; k < steps; ++k) {
      status = status_after(status, k, a_(k, k));
    }
    return status;
  }

 private:
  static constexpr int padding = 64 / sizeof(RealOf<T>);  // the most lanes
  static constexpr int stride(int rows) { return spread_stride<T>(rows + padding); }

  /// The TRSM of the rows of U that belong to some eliminated columns, from those up to `end`.
  void solve_rows(Range rows, int end, BandScratch<T>& scratch) const {
    const Matrix<const T> l = factors().block(rows.begin, rows.begin, rows.size(), rows.size());
    each_band(a_.block(rows.begin, rows.end, rows.size(), end - rows.end), scratch,
              [&](const Matrix<T>& band) { simd_.solve_band(l, band, true, {}); });
  }

  /// Taking the columns in halves makes most of the work a GEMM.
  // NOLINTNEXTLINE(misc-no-recursion)
  void eliminate(Range columns, Strided<int> pivots, bool pivoting, BandScratch<T>& scratch) const {
    constexpr int leaf = tuning::cpu::leaf<T>;
    if (columns.size() <= leaf) {
      simd_.eliminate(a_, columns, pivots, pivoting);
      return;
    }
    const int left = (columns.size() / 2 + leaf - 1) / leaf * leaf;
    const int middle = columns.begin + left;
    eliminate({columns.begin, middle}, pivots, pivoting, scratch);
    const Matrix<T> u = a_.block(columns.begin, middle, left, columns.end - middle);
    solve_rows({columns.begin, middle}, columns.end, scratch);
    simd_.subtract_product(a_.block(middle, middle, simd_.padded(a_.rows - middle), u.cols),
                           {&a_(middle, columns.begin), a_.col_stride, simd_.band_rows}, u.read_only());
    eliminate({middle, columns.end}, pivots, pivoting, scratch);
  }

  const Kernels<T>& simd_;
  Matrix<T> a_;
};

}  // namespace tessel::detail::lu
