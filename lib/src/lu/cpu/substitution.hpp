// Solves with the factors of one system, as LAPACK's getrs.
//
// Many sides are shared among the threads, each of which packs the factors for itself, so that none waits for another.
// A few sides of a large system are bound by reading the factors, so threads share the rows instead.
#pragma once

#include "lu/cpu/shared_rows.hpp"
#include "lu/cpu/strip.hpp"

namespace tessel::detail::lu {

template <class T>
class Substitution {
 public:
  /// See SubstituteJob::transposed.
  Substitution(const Matrix<const T>& a, Strided<const int> pivots, bool transposed)
      : a_(a), pivots_(pivots), transposed_(transposed) {}
  Substitution(const SubstituteJob<T>& job, i64 system)
      : Substitution(job.a[system], job.pivots[system].column(0), job.transposed) {}

  /// Enough for `sides`, or for any part of them.
  static std::size_t scratch_bytes(const Matrix<const T>& a, int sides) {
    const std::size_t columns = sizeof(T) * a.rows * min(sides, least_sides_to_pack(a));
    return !packs(a, sides) ? columns : max(columns, is_small(a) ? sizeof(BandScratch<T>) : sizeof(Scratch));
  }

  /// By the calling thread.
  void solve(const Matrix<T>& b, void* scratch, Lines later = {}) const {
    const Kernels<T>& simd = kernels<T>();
    if (!packs(a_, b.cols)) {
      int half = 0;
      with_contiguous(b, scratch,
                      [&](const auto&... arguments) { simd.solve_columns(arguments..., later.half(half++)); });
    } else if (is_small(a_)) {
      with_swaps(b, [&] {
        each_band(b, *static_cast<BandScratch<T>*>(scratch), [&](const Matrix<T>& band) {
          simd.solve_band(a_, band, !transposed_, later.half(0));
          simd.solve_band(a_.rotated(), band.rotated().upside_down(), transposed_, later.half(1));
          later = {};
        });
      });
    } else {
      for (int left = 0, width = part_width(b.cols, 1); left < b.cols; left += width) {
        each_triangle(b.block(0, left, b.rows, min(width, b.cols - left)),
                      [&](const auto&... arguments) { solve_packed(arguments..., *static_cast<Scratch*>(scratch)); });
      }
    }
  }

  /// How many teams are worth launching for one system.
  static int teams_for(const CpuTeams& teams, const Matrix<const T>& a, int sides) {
    const i64 least_entries = tuning::cpu::least_products_per_team / (i64{sides} * (is_real<T> ? 1 : 2)) + 1;
    return max(teams_for_rows(teams, a, sides), min(sides, teams.teams_for(i64{a.rows} * a.rows, least_entries)));
  }

  /// The workspace that solve_together takes.
  static i64 elements(const Matrix<const T>& a, const Matrix<T>& b) {
    return packs(a, b.cols) || b.row_stride == 1 ? 0 : i64{b.rows} * b.cols;
  }

  void solve_together(const CpuTeams& teams, const Matrix<T>& b, T* workspace) const {
    if (b.cols == 0) {
      return;
    }
    if (const int sharing = teams_for_rows(teams, a_, b.cols); sharing > 1) {
      with_contiguous(b, workspace, [&](const auto&... arguments) { solve_shared(teams, sharing, arguments...); });
      return;
    }
    const int width = part_width(b.cols, teams_for(teams, a_, b.cols));
    teams.share(substitute_label, ceil_div(b.cols, width), scratch_bytes(a_, b.cols), [&](i64 item, void* scratch) {
      const int left = static_cast<int>(item) * width;
      solve(b.block(0, left, b.rows, min(width, b.cols - left)), scratch);
    });
  }

 private:
  static constexpr int depth = tuning::cpu::deep_panel<T>;
  static constexpr int cached_rows = tuning::cpu::cached_rows<T>;

  struct Scratch {
    StripScratch<T, tuning::cpu::sides_packed_for> strip;
    alignas(64) T l[max(cached_rows, spread_stride<T>(depth)) * depth];
  };

  static bool is_small(const Matrix<const T>& a) { return a.rows <= tuning::cpu::small_order; }
  static int least_sides_to_pack(const Matrix<const T>& a) { return tuning::cpu::least_sides_to_pack<T>(a.rows); }
  static bool packs(const Matrix<const T>& a, int sides) { return sides >= least_sides_to_pack(a); }

  static int teams_for_rows(const CpuTeams& teams, const Matrix<const T>& a, int sides) {
    return packs(a, sides)
               ? 1
               : teams.teams_for(i64{a.rows} * a.rows, tuning::cpu::least_bytes_per_team / sizeof(T) * max(sides, 1));
  }

  /// The teams get equally many parts, of nearly one width.
  [[nodiscard]] int part_width(int sides, int teams) const {
    const i64 parts = ceil_div(sides, i64{tuning::cpu::sides_packed_for} * teams) * teams;
    const int multiple = is_small(a_) ? kernels<T>().lanes : sides < 32 * teams ? 1 : 4;
    return static_cast<int>(ceil_div(sides, multiple * parts) * multiple);
  }

  template <class Solve>
  void with_swaps(const Matrix<T>& b, const Solve& solve) const {
    if (!transposed_) {
      swap_in_block(b, pivots_, {0, b.rows});
    }
    solve();
    if (transposed_) {
      swap_in_block(b, pivots_, {0, b.rows}, true);
    }
  }

  /// Calls solve(l, b, unit) for each triangle as a lower one, and swaps the rows.
  template <class Solve>
  void each_triangle(const Matrix<T>& b, const Solve& solve) const {
    with_swaps(b, [&] {
      solve(a_, b, !transposed_);
      solve(a_.rotated(), b.upside_down(), transposed_);
    });
  }

  /// The same, with b copied to `memory` if its columns are not contiguous.
  template <class Solve>
  void with_contiguous(const Matrix<T>& b, void* memory, const Solve& solve) const {
    const bool staged = b.row_stride != 1;
    const Matrix<T> x = staged ? column_major_matrix(static_cast<T*>(memory), b.rows, b.cols, b.rows) : b;
    if (staged) {
      copy_block(b.read_only(), x);
    }
    each_triangle(x, solve);
    if (staged) {
      copy_block(x.read_only(), b);
    }
  }

  static void solve_packed(const Matrix<const T>& l, const Matrix<T>& b, bool unit, Scratch& scratch) {
    const bool by_rows = goes_by_rows(b);
    for (int first = 0; first < l.rows; first += depth) {
      const int size = min(depth, l.rows - first);
      // In the direction of l's strides, which vectors can copy.
      const Matrix<T> room = column_major_matrix(scratch.l, size, size, spread_stride<T>(depth));
      const Matrix<T> triangle = l.row_stride < 0 ? room.rotated() : room;
      copy_block(l.block(first, first, size, size), triangle);
      const Strip<T> strip(triangle.read_only(), b.block(first, 0, size, b.cols), unit, by_rows, scratch.strip);
      for (int top = first + size; top < l.rows; top += cached_rows) {
        const Matrix<T> c = b.block(top, 0, min(cached_rows, l.rows - top), b.cols);
        const Matrix<const T> multipliers = l.block(top, first, c.rows, size);
        if (by_rows && !l.column_major()) {
          strip.update_by_rows(c, multipliers);
          continue;
        }
        const bool flips = c.row_stride < 0;
        pack_multipliers(flips ? multipliers.upside_down() : multipliers, by_rows, scratch.l);
        strip.update(flips ? c.upside_down() : c, scratch.l);
      }
    }
  }

  static void solve_shared(const CpuTeams& teams, int sharing, const Matrix<const T>& l, const Matrix<T>& x,
                           bool unit) {
    const Kernels<T>& simd = kernels<T>();
    share_rows(
        teams, sharing, l.rows, tuning::cpu::shared_steps,
        [&](Range rows, Range steps) { simd.update_columns(l, x, rows, steps); },
        [&](int first, int size) {
          simd.solve_columns(l.block(first, first, size, size), x.block(first, 0, size, x.cols), unit, {});
        });
  }

  Matrix<const T> a_;
  Strided<const int> pivots_;
  bool transposed_;
};

}  // namespace tessel::detail::lu
