// One thread solves for a few sides from a band's factors. What is not contiguous is copied to scratch first.
#pragma once

#include <algorithm>
#include <tessel/detail/banded/unblocked.hpp>

#include "banded/kernels.hpp"
#include "banded/staging.hpp"
#include "banded/tuning.hpp"
#include "lu/cpu/panel.hpp"

namespace tessel::detail::banded {

template <class T>
class Substitution {
 public:
  /// For systems of these shapes, as `staging` gives them.
  Substitution(const Staging<T>& staging, const Matrices<const T>& a, const Matrices<T>& b, const lu::Band& band,
               lu::Transposition how)
      : band_(band),
        how_(how),
        plain_(i64{band.lower} + band.upper <= tuning::cpu::plain_reach),
        sides_(layout_.add<T>(plain_ || staging.has_columns(b) ? 0 : i64{b.rows} * min(b.cols, together))),
        columns_(layout_.add<T>(plain_ || staging.has_columns(a) ? 0 : staged_stride() * min(a.cols, at_a_time))),
        block_rows_(how.transposed && band.lower >= tuning::cpu::least_transposed_width
                        ? band.lower + most_transposed_steps
                        : 0),
        multipliers_(layout_.add<T>(i64{block_rows_} * most_transposed_steps)),
        sources_(layout_.add<int>(block_rows_)),
        list_(layout_.add<int>(block_rows_)) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return layout_.bytes(); }

  void solve(const Matrix<const T>& a, Strided<const int> pivots, const Matrix<T>& b, void* scratch) const {
    for (int left = 0; left < b.cols; left += together) {
      const Matrix<T> sides = b.block(0, left, b.rows, min(together, b.cols - left));
      if (plain_) {
        substitute_band(SingleThread(), a, pivots, sides, band_, how_);
      } else if (b.row_stride == 1) {
        solve_contiguous(a, pivots, sides, scratch);
      } else {
        const Matrix<T> held = column_major_matrix(sides_.in(scratch), sides.rows, sides.cols, sides.rows);
        lu::copy_block(sides.read_only(), held);
        solve_contiguous(a, pivots, held, scratch);
        lu::copy_block(held.read_only(), sides);
      }
    }
  }

 private:
  static constexpr int together = tuning::cpu::sides_together;
  static constexpr int at_a_time = tuning::cpu::staged_columns;

  [[nodiscard]] i64 staged_stride() const { return lu::spread_stride<T>(band_.lower + band_.upper + 1); }

  void solve_contiguous(const Matrix<const T>& a, Strided<const int> pivots, const Matrix<T>& b, void* scratch) const {
    const Kernels<T>& simd = kernels<T>();
    const int reach = band_.lower + band_.upper;
    if (how_.transposed) {
      conjugate_sides(SingleThread(), how_.conjugated, b);
      sweep(simd.solve_upper_transposed, {a, 0, a.rows, reach, {}, b}, -reach, false, scratch);
      if (block_rows_ == 0) {
        solve_lower_transposed(SingleThread(), a, pivots, b, band_.lower);
      } else {
        const TransposedScratch<T> blocks{multipliers_.in(scratch), sources_.in(scratch), list_.in(scratch)};
        std::fill_n(blocks.multipliers, i64{block_rows_} * most_transposed_steps, T{});  // masked lanes read these
        sweep([&](const SweepSteps<T>& steps) { simd.solve_lower_transposed(steps, blocks); },
              {a, 0, a.rows, band_.lower, pivots, b}, 0, true, scratch);
      }
      conjugate_sides(SingleThread(), how_.conjugated, b);
    } else {
      sweep(simd.solve_lower, {a, 0, a.rows, band_.lower, pivots, b}, 0, false, scratch);
      sweep(simd.solve_upper, {a, 0, a.rows, reach, {}, b}, -reach, true, scratch);
    }
  }

  /// The kernel reads the diagonals with i - j from `top` on.
  template <class Kernel>
  void sweep(const Kernel& kernel, const SweepSteps<T>& all, int top, bool backward, void* scratch) const {
    const Matrix<const T>& a = all.a;
    if (a.row_stride == 1) {
      kernel(all);
      return;
    }
    const auto runs = static_cast<int>(ceil_div(a.cols, at_a_time));
    for (int run = 0; run < runs; ++run) {
      const int begin = (backward ? runs - 1 - run : run) * at_a_time;
      const int cols = min(at_a_time, a.cols - begin);
      const Matrix<T> held = column_major_matrix(columns_.in(scratch), all.width + 1, cols, staged_stride());
      lu::copy_block({&a(begin + top, begin), held.rows, cols, a.row_stride, a.row_stride + a.col_stride}, held);
      kernel({column_major_matrix<const T>(held.data - top, cols, cols, held.col_stride - 1), begin, begin + cols,
              all.width, all.pivots, all.b});
    }
  }

  lu::Band band_;
  lu::Transposition how_;
  bool plain_;
  BlockLayout layout_;
  BlockLayout::Slot<T> sides_;
  BlockLayout::Slot<T> columns_;
  int block_rows_;
  BlockLayout::Slot<T> multipliers_;
  BlockLayout::Slot<int> sources_;
  BlockLayout::Slot<int> list_;
};

}  // namespace tessel::detail::banded
