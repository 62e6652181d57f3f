// The steps of the CPU's blocked LU, each for one thread: row swaps, a recursive TRSM, the recursive panel, and the
// trailing update of a strip from a packed panel.
#pragma once

#include <tessel/detail/lu/unblocked.hpp>

#include "backend/fma_target.hpp"
#include "lu/cpu/gemm.hpp"
#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

/// For any layouts.
template <class T>
void copy_block(Matrix<const T> from, Matrix<T> to) {
  if (!to.column_major()) {
    from = from.transposed();
    to = to.transposed();
  }
  if (from.row_stride == 1 && to.row_stride == 1) {
    for (int j = 0; j < to.cols && to.rows > 0; ++j) {
      __builtin_memcpy(static_cast<void*>(&to(0, j)), &from(0, j), to.rows * sizeof(T));
    }
    return;
  }
  // Few lines of `from` are open at a time, since at a stride of a power of two they all share one set of the cache.
  constexpr int block_rows = 8;
  for (int top = 0; top < to.rows; top += block_rows) {
    const int bottom = min(top + block_rows, to.rows);
    for (int j = 0; j < to.cols; ++j) {
      for (int i = top; i < bottom; ++i) {
        to(i, j) = from(i, j);
      }
    }
  }
}

/// Applies steps [first, end) of the row swaps, walking along whichever lines are contiguous.
template <class T>
void swap_in_block(const Matrix<T>& a, Strided<const int> pivots, int first, int end) {
  const int block_cols = a.column_major() ? 4 : a.cols;
  for (int begin = 0; begin < a.cols; begin += block_cols) {
    for (int k = first; k < end; ++k) {
      swap_rows(SingleThread(), a, k, pivots[k], begin, min(begin + block_cols, a.cols));
    }
  }
}

/// Solves with the lower triangle of the square l. Either the rows or the columns of b are contiguous, and l's columns.
template <class T>
void solve_triangle(const Matrix<const T>& l, const Matrix<T>& b, bool unit) {  // NOLINT(misc-no-recursion): by halves
  constexpr int least = 4;
  if (l.rows <= least) {
    simd::with_fma([&] { solve_lower(SingleThread(), l, b, unit); });
    return;
  }
  const int top = (l.rows / 2 + least - 1) / least * least;
  const int bottom = l.rows - top;
  solve_triangle(l.block(0, 0, top, top), b.block(0, 0, top, b.cols), unit);
  gemm::subtract_product(b.block(top, 0, bottom, b.cols), l.block(top, 0, bottom, top),
                         b.read_only().block(0, 0, top, b.cols));
  solve_triangle(l.block(top, top, bottom, bottom), b.block(top, 0, bottom, b.cols), unit);
}

/// Eliminates a panel with contiguous columns. Its pivots and status count from its own first row.
template <class T>
class PanelEliminator {
 public:
  PanelEliminator(const Matrix<T>& panel, Strided<int> pivots, bool pivoting)
      : a_(panel), pivots_(pivots), pivoting_(pivoting) {}

  [[nodiscard]] int status() const { return status_; }

  /// Columns [begin, end), which have had the updates of all earlier ones. Taking them in halves makes most of the work
  /// a matrix product.
  void eliminate(int begin, int end) {  // NOLINT(misc-no-recursion): halves the width
    if (end - begin == 1) {
      simd::with_fma([&] { eliminate_column(begin); });
      return;
    }
    const int middle = (begin + end) / 2;
    const int left = middle - begin;
    const int right = end - middle;
    const Matrix<const T> done = a_.read_only();
    eliminate(begin, middle);
    solve_triangle(done.block(begin, begin, left, left), a_.block(begin, middle, left, right), true);
    gemm::subtract_product(a_.block(middle, middle, a_.rows - middle, right),
                           done.block(middle, begin, a_.rows - middle, left), done.block(begin, middle, left, right));
    eliminate(middle, end);
  }

 private:
  void eliminate_column(int k) {
    T* const column = &a_(0, k);
    const int rows = a_.rows;
    int row = k;
    if (pivoting_) {
      // Signed, and in two loops, so that the longer can use vectors.
      using Magnitude = std::make_signed_t<BitsOf<RealOf<T>>>;
      Magnitude best = 0;
      for (int i = k; i < rows; ++i) {
        best = max(best, static_cast<Magnitude>(pivot_magnitude(column[i])));
      }
      while (static_cast<Magnitude>(pivot_magnitude(column[row])) != best) {
        ++row;
      }
    }
    pivots_[k] = row;
    swap_rows(SingleThread(), a_, k, row, 0, a_.cols);
    const T pivot = column[k];
    status_ = status_after(status_, k, pivot);
    if (!is_zero(pivot)) {
      for (int i = k + 1; i < rows; ++i) {
        column[i] = quotient(column[i], pivot);
      }
    }
  }

  Matrix<T> a_;
  Strided<int> pivots_;
  bool pivoting_;
  int status_ = 0;
};

/// A stride of an odd number of cache lines, so that a line across it spreads over the cache's sets.
template <class T>
constexpr int spread_stride(int entries) {
  constexpr int line = 64 / sizeof(T);
  return static_cast<int>(ceil_div(entries, line) | 1) * line;
}

/// A finished panel of a lower triangle, copied for the many strips that will use it.
template <class T>
class PackedPanel {
 public:
  /// For a panel of at most rows x width.
  static i64 elements(int rows, int width) {
    return i64{spread_stride<T>(width)} * width + (i64{rows} + tuning::cpu::cached_rows) * width;
  }

  PackedPanel() = default;
  PackedPanel(T* memory, const Matrix<const T>& panel, bool unit)
      : triangle_(column_major_matrix(memory, panel.cols, panel.cols, spread_stride<T>(panel.cols))),
        bands_(memory + triangle_.col_stride * panel.cols),
        rows_below_(panel.rows - panel.cols),
        unit_(unit) {
    copy_block(panel.block(0, 0, panel.cols, panel.cols), triangle_);
    const int band = gemm::band_rows<T>();
    for (int top = 0; top < rows_below_; top += band) {
      T* const to = bands_ + i64{top} * panel.cols;
      const int rows = min(band, rows_below_ - top);
      for (int k = 0; k < panel.cols; ++k) {
        for (int i = 0; i < band; ++i) {
          to[k * band + i] = i < rows ? panel(panel.cols + top + i, k) : T{};
        }
      }
    }
  }

  struct Scratch {
    static constexpr int strip = tuning::cpu::strip;
    alignas(64) T u[tuning::cpu::deep_panel * spread_stride<T>(strip)];  // by rows
    T c[spread_stride<T>(tuning::cpu::cached_rows) * strip];
  };

  /// Solves the top rows of a strip, which has the panel's rows, and updates the rest.
  void apply(const Matrix<T>& strip, Scratch& scratch) const {
    constexpr int cached_rows = tuning::cpu::cached_rows;
    const int width = triangle_.cols;
    const Matrix<T> u{scratch.u, width, strip.cols, spread_stride<T>(Scratch::strip), 1};
    copy_block(strip.read_only().block(0, 0, width, strip.cols), u);
    solve_triangle(triangle_.read_only(), u, unit_);
    copy_block(u.read_only(), strip.block(0, 0, width, strip.cols));

    for (int top = 0; top < rows_below_; top += cached_rows) {
      const Matrix<T> c = strip.block(width + top, 0, min(cached_rows, rows_below_ - top), strip.cols);
      const T* const bands = bands_ + i64{top} * width;
      if (c.row_stride == 1) {
        gemm::subtract_packed(c, bands, u.read_only());
      } else {
        const Matrix<T> staged = column_major_matrix<T>(scratch.c, c.rows, c.cols, spread_stride<T>(cached_rows));
        copy_block(c.read_only(), staged);
        gemm::subtract_packed(staged, bands, u.read_only());
        copy_block(staged.read_only(), c);
      }
    }
  }

 private:
  Matrix<T> triangle_;
  T* bands_ = nullptr;
  int rows_below_ = 0;
  bool unit_ = true;
};

}  // namespace tessel::detail::lu
