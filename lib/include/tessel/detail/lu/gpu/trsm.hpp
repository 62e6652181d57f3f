// TRSM with a triangle of one panel's order, fused with the row swaps that come before it. A team takes a strip of
// columns, stages both in scratch, and solves each column in one thread's registers.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/register_row.hpp>
#include <tessel/detail/lu/gpu/row_swaps.hpp>

namespace tessel::detail::lu {

/// Solves with the lower triangle `l` in rows [top, top + l.rows) of the columns from `first_col` on.
template <class T>
struct Triangle {
  Matrices<const T> l = {};
  int top = 0;
  int first_col = 0;
  bool unit = true;
  /// If not null, a result that is not finite is reported here.
  Strided<int> status = {};
};

template <class T>
struct SwapAndTrsm {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  static constexpr int order = tuning::panel<T>;
  using Swapper = SwapRows<T, threads>;
  static constexpr int strip = Swapper::strip;

  struct Scratch {
    T l[order][order + 1];  // by columns
    T x[order][strip + 1];
    typename Swapper::Scratch moves;
  };

  i64 count;
  Matrices<T> b;
  RowSwaps swaps;
  Triangle<T> triangle = {};
  const int* error_flag = nullptr;

  [[nodiscard]] i64 teams() const { return Swapper{count, b}.strips(); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (error_flag != nullptr && *error_flag != 0) {
      return;
    }
    const Swapper swapper{count, b, swaps};
    if (swapper.run_strip(team, scratch.moves, team.index()) && triangle.l.rows > 0) {
      team.barrier();  // rows are in place before they are solved
    }
    const int system = swapper.system_of(team.index());
    const int begin = swapper.first_col_of(team.index());
    const int end = min(begin + strip, b.cols);
    if (const int from = max(begin, triangle.first_col); triangle.l.rows > 0 && from < end) {
      solve(team, scratch, system, b[system].block(triangle.top, from, triangle.l.rows, end - from));
    }
  }

 private:
  /// Works in registers. Returns whether the solution is finite.
  TESSEL_FUNCTION bool solve_column(Scratch& scratch, int col, int rows) const {
    T column[order];
    TESSEL_UNROLL
    for (int i = 0; i < order; ++i) {
      column[i] = scratch.x[i][col];
    }
    bool finite = true;
    slide<order, slide_granule<order>>(0, rows, rows, [&](int k, auto reach) {
      const T* const below = &scratch.l[k][k];
      const T unknown = triangle.unit ? column[0] : unknown_of(column[0], below[0]);
      scratch.x[k][col] = unknown;
      finite = finite && all_finite(unknown);
      TESSEL_UNROLL
      for (int i = 1; i < decltype(reach)::width; ++i) {
        column[i - 1] = minus_product(column[i], reach.has(i) ? below[i] : T{}, unknown);
      }
    });
    return finite;
  }

  /// A thread solves each column.
  template <class Team>
  TESSEL_FUNCTION void solve(const Team& team, Scratch& scratch, int system, const Matrix<T>& x) const {
    const Matrix<const T> l = triangle.l[system];
    const int rank = team.rank();
    T held_l[order * order / threads];
    T held_x[order * strip / threads];
    for_share<threads, order, order>(
        rank, l.column_major(), [&](int turn, int i, int j) { held_l[turn] = i < l.rows && j <= i ? l(i, j) : T{}; });
    for_share<threads, order, strip>(rank, x.column_major(), [&](int turn, int i, int j) {
      held_x[turn] = i < x.rows && j < x.cols ? x(i, j) : T{};
    });
    for_share<threads, order, order>(rank, l.column_major(),
                                     [&](int turn, int i, int j) { scratch.l[j][i] = held_l[turn]; });
    for_share<threads, order, strip>(rank, x.column_major(),
                                     [&](int turn, int i, int j) { scratch.x[i][j] = held_x[turn]; });
    team.barrier();  // both are staged before they are read

    if (rank < x.cols) {
      const bool finite = solve_column(scratch, rank, x.rows);
      if (!finite && triangle.status.data != nullptr) {
        report_not_finite(&triangle.status[system], b.rows);
      }
    }
    team.barrier();  // the solution is complete before it is stored
    for_share<threads, order, strip>(rank, x.column_major(), [&](int /*turn*/, int i, int j) {
      if (i < x.rows && j < x.cols) {
        x(i, j) = scratch.x[i][j];
      }
    });
  }
};

template <class Exec, class T>
void launch_trsm(const Exec& exec, const SwapAndTrsm<T>& kernel) {
  launch_gpu(exec, "tessel::lu::trsm", kernel.teams(), kernel);
}

}  // namespace tessel::detail::lu
