// Right-looking blocked LU with partial pivoting and a look-ahead of one panel, as LAPACK's getrf, for one large
// system.
//
//   1. One thread factors a panel (panel.hpp), and packs it for the GEMM.
//   2. All threads take strips of the columns on its right, for the row swaps, the TRSM and the trailing update
//      (strip.hpp). The thread that takes the next panel's strip goes on to step 1, while the others are still at work.
//   3. At the end, the columns on the left get their row swaps.
//
// Unlike in LAPACK, each entry takes its updates in ascending k, which keeps the bits of unblocked elimination.
#pragma once

#include "lu/cpu/strip.hpp"

namespace tessel::detail::lu {

template <class T>
class CpuBlockedLu {
 public:
  using Scratch = StripScratch<T, tuning::cpu::strip>;

  /// The workspace, for matrices of this shape: a panel that is being eliminated, and two that are packed.
  static i64 elements(const Matrix<T>& a) {
    return Panel<T>::elements(a.rows, panel_width(a)) + 2 * packed_elements(a);
  }

  CpuBlockedLu(const CpuTeams& teams, T* workspace, const Matrix<T>& a, Strided<int> pivots, bool pivoting)
      : teams_(teams),
        workspace_(workspace),
        a_(a),
        pivots_(pivots),
        pivoting_(pivoting),
        width_(panel_width(a)),
        steps_(min(a.rows, a.cols)) {}

  /// Returns the status. The first launch asks for `scratch_bytes`, so that a call can allocate all its scratch before
  /// anything is written.
  [[nodiscard]] int factor(std::size_t scratch_bytes) {
    teams_.run("tessel::lu::panel", 1, max(scratch_bytes, sizeof(Scratch)),
               [&](int /*team*/, void* scratch) { factor_panel(0, *static_cast<Scratch*>(scratch)); });
    for (int first = 0; first < steps_ && panel_at(first).end < a_.cols; first += width_) {
      const Range next = panel_at(panel_at(first).end);
      const int cols = strip_width(a_.cols - next.end);
      teams_.share("tessel::lu::update", 1 + ceil_div(a_.cols - next.end, cols), sizeof(Scratch),
                   [&](i64 item, void* memory) {
                     Scratch& scratch = *static_cast<Scratch*>(memory);
                     if (item > 0) {
                       const int left = next.end + static_cast<int>(item - 1) * cols;
                       update(first, {left, min(left + cols, a_.cols)}, scratch);
                     } else if (next.size() > 0) {
                       update(first, next, scratch);
                       factor_panel(next.begin, scratch);
                     }
                   });
    }
    // Each panel's columns get all later row swaps at once, while they are in the cache.
    teams_.share("tessel::lu::row_swaps", (steps_ - 1) / width_, 0, [&](i64 item, void* /*scratch*/) {
      const Range panel = panel_at(static_cast<int>(item) * width_);
      swap_in_block(a_.block(0, panel.begin, a_.rows, width_), pivots_.read_only(), {panel.end, steps_});
    });
    return status_;
  }

 private:
  static int panel_width(const Matrix<T>& a) {
    const int steps = min(a.rows, a.cols);
    return min(steps,
               steps >= tuning::cpu::least_order_for_deep_panels ? tuning::cpu::deep_panel<T> : tuning::cpu::panel);
  }

  /// A triangle, and the multipliers below it. It is whole cache lines.
  static i64 packed_elements(const Matrix<T>& a) {
    const int width = panel_width(a);
    return (i64{spread_stride<T>(width)} + spread_stride<T>(a.rows) + tuning::cpu::cached_rows<T>)*width;
  }

  [[nodiscard]] Range panel_at(int first) const { return {first, min(first + width_, steps_)}; }

  [[nodiscard]] Matrix<T> triangle_of(int first) const {
    const int size = panel_at(first).size();
    return column_major_matrix(workspace_ + first / width_ % 2 * packed_elements(a_), size, size,
                               spread_stride<T>(width_));
  }
  [[nodiscard]] T* multipliers_of(int first) const { return &triangle_of(first)(0, width_); }

  /// Narrow enough for each team to get a few.
  [[nodiscard]] int strip_width(int cols) const {
    constexpr int least = 24;
    const int teams = teams_.concurrency();
    return teams == 1 ? tuning::cpu::strip : min(tuning::cpu::strip, least * (1 + cols / (4 * least * teams)));
  }

  void factor_panel(int first, Scratch& scratch) {
    const int cols = panel_at(first).size();
    const Matrix<T> place = a_.block(first, first, a_.rows - first, cols);
    const Panel<T> panel(place.read_only(), workspace_ + 2 * packed_elements(a_));
    const int status = panel.factor(pivots_.from(first), pivoting_, scratch.band);
    status_ = status_ == 0 && status != 0 ? first + status : status_;
    for (int k = first; k < first + cols; ++k) {
      pivots_[k] += first;
    }
    copy_block(panel.factors(), place);
    copy_block(panel.factors().block(0, 0, cols, cols), triangle_of(first));
    pack_multipliers(panel.factors().block(cols, 0, place.rows - cols, cols), goes_by_rows(a_), multipliers_of(first));
  }

  void update(int first, Range columns, Scratch& scratch) const {
    const Range panel = panel_at(first);
    const Matrix<T> all = a_.block(0, columns.begin, a_.rows, columns.size());
    swap_in_block(all, pivots_.read_only(), panel);
    const Strip<T> strip(triangle_of(first).read_only(), all.block(first, 0, panel.size(), all.cols), true,
                         goes_by_rows(a_), scratch);
    strip.update(all.block(panel.end, 0, all.rows - panel.end, all.cols), multipliers_of(first));
  }

  const CpuTeams& teams_;
  T* workspace_;
  Matrix<T> a_;
  Strided<int> pivots_;
  bool pivoting_;
  int width_;
  int steps_;
  int status_ = 0;
};

}  // namespace tessel::detail::lu
