// Right-looking blocked LU with partial pivoting and a look-ahead of one panel, as LAPACK's getrf, for one large
// system.
//
//   1. One thread factors a panel recursively, as getrf2, and packs it for the GEMM (block_steps.hpp).
//   2. All threads take strips of the columns on its right, for the row swaps, the TRSM and the trailing update.
//      The thread that takes the next panel's strip goes on to step 1, while the others are still at work.
//   3. At the end, the columns on the left get their row swaps.
//
// Unlike in LAPACK, each entry takes its updates in ascending k, which keeps the bits of unblocked elimination.
#pragma once

#include "lu/cpu/block_steps.hpp"

namespace tessel::detail::lu {

template <class T>
class CpuBlockedLu {
  static constexpr int strip = tuning::cpu::strip;

 public:
  using Scratch = typename PackedPanel<T>::Scratch;

  /// The workspace, for matrices of this shape: a panel that is being eliminated, and two that are packed.
  static i64 elements(const Matrix<const T>& a) {
    const int width = panel_width(a);
    return i64{spread_stride<T>(a.rows)} * width + 2 * packed_elements(a);
  }

  /// Every launch asks for `scratch_bytes`, so that scratch is allocated once, before anything is written.
  CpuBlockedLu(const CpuTeams& teams, T* workspace, std::size_t scratch_bytes)
      : teams_(teams), workspace_(workspace), scratch_bytes_(scratch_bytes) {}

  /// Returns the status.
  [[nodiscard]] int factor(const Matrix<T>& a, Strided<int> pivots, bool pivoting) const {
    const int width = panel_width(a.read_only());
    const int steps = min(a.rows, a.cols);
    int status = 0;
    PackedPanel<T> packed[2];
    const auto factor_panel = [&](int first) {
      const Matrix<T> panel = a.block(first, first, a.rows - first, min(width, steps - first));
      const i64 size = packed_elements(a.read_only());
      const Matrix<T> staged =
          column_major_matrix(workspace_ + 2 * size, panel.rows, panel.cols, spread_stride<T>(a.rows));
      copy_block(panel.read_only(), staged);
      PanelEliminator<T> eliminator(staged, pivots.from(first), pivoting);
      eliminator.eliminate(0, panel.cols);
      copy_block(staged.read_only(), panel);
      for (int k = first; k < first + panel.cols; ++k) {
        pivots[k] += first;
      }
      status = status == 0 && eliminator.status() != 0 ? first + eliminator.status() : status;
      packed[first / width % 2] = PackedPanel<T>(workspace_ + first / width % 2 * size, staged.read_only(), true);
    };

    share("tessel::lu::panel", 1, [&](int /*item*/, Scratch& /*scratch*/) { factor_panel(0); });
    for (int first = 0; first < steps; first += width) {
      const int end = min(first + width, steps);
      const int rest = min(end + width, steps);
      const int cols = strip_width(a.cols - rest);
      share("tessel::lu::update", 1 + ceil_div(a.cols - rest, cols), [&](int item, Scratch& scratch) {
        const int begin = item == 0 ? end : rest + (item - 1) * cols;
        const int size = item == 0 ? rest - end : min(cols, a.cols - begin);
        if (size > 0) {
          swap_in_block(a.block(0, begin, a.rows, size), pivots.read_only(), first, end);
          packed[first / width % 2].apply(a.block(first, begin, a.rows - first, size), scratch);
          if (item == 0) {
            factor_panel(end);
          }
        }
      });
    }
    // Each panel's columns get all later row swaps at once, while they are in the cache.
    share("tessel::lu::row_swaps", (steps - 1) / width, [&](int item, Scratch& /*scratch*/) {
      swap_in_block(a.block(0, item * width, a.rows, width), pivots.read_only(), (item + 1) * width, steps);
    });
    return status;
  }

  /// See SubstituteJob::transposed.
  void substitute(const Matrix<const T>& a, Strided<const int> pivots, const Matrix<T>& b, bool transposed) const {
    const auto permute = [&](const Matrix<T>& part, Scratch& /*scratch*/) {
      permute_rows(SingleThread(), pivots, part, transposed);
    };
    if (!transposed) {
      share_strips(b, permute);
    }
    solve_packed(a, b, !transposed);
    solve_packed(a.rotated(), b.upside_down(), transposed);
    if (transposed) {
      share_strips(b, permute);
    }
  }

 private:
  static int panel_width(const Matrix<const T>& a) {
    const int steps = min(a.rows, a.cols);
    return min(steps, steps >= tuning::cpu::least_order_for_deep_panels ? tuning::cpu::deep_panel : tuning::cpu::panel);
  }

  static i64 packed_elements(const Matrix<const T>& a) {
    return ceil_div(PackedPanel<T>::elements(a.rows, panel_width(a)), 16) * 16;  // whole cache lines
  }

  /// Narrow enough for each team to get a few.
  [[nodiscard]] int strip_width(int cols) const {
    constexpr int least = 16;
    return static_cast<int>(min<i64>(strip, least * (1 + cols / (i64{4} * least * teams_.concurrency()))));
  }

  template <class Body>
  void share(const char* label, i64 items, const Body& body) const {
    teams_.share(label, items, scratch_bytes_,
                 [&](i64 item, void* scratch) { body(static_cast<int>(item), *static_cast<Scratch*>(scratch)); });
  }

  template <class Body>
  void share_strips(const Matrix<T>& b, const Body& body) const {
    const int cols = strip_width(b.cols);
    share("tessel::lu::substitute", ceil_div(b.cols, cols), [&](int item, Scratch& scratch) {
      body(b.block(0, item * cols, b.rows, min(cols, b.cols - item * cols)), scratch);
    });
  }

  void solve_packed(const Matrix<const T>& l, const Matrix<T>& b, bool unit) const {
    const int width = panel_width(l);
    for (int first = 0; first < l.rows && b.cols > 0; first += width) {
      const int rows = l.rows - first;
      const PackedPanel<T> packed(workspace_, l.block(first, first, rows, min(width, rows)), unit);
      share_strips(b.block(first, 0, rows, b.cols),
                   [&](const Matrix<T>& part, Scratch& scratch) { packed.apply(part, scratch); });
    }
  }

  const CpuTeams& teams_;
  T* workspace_;
  std::size_t scratch_bytes_;
};

}  // namespace tessel::detail::lu
