// TRSM, fused with the row swaps that come before it. A team takes a strip of columns. A triangle of one panel's order is
// staged in scratch, and each column is solved in one thread's registers. A larger one is taken a panel at a time.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/gemm_fragments.hpp>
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
struct TrsmJob {
  i64 count;
  Matrices<T> b;
  RowSwaps swaps;
  Triangle<T> triangle = {};
  const int* error_flag = nullptr;
};

/// A triangle of one panel's order, and its rows of a strip, which are `Stride` apart.
template <class T, int Stride>
struct StagedTriangle {
  static constexpr int order = tuning::panel<T>;

  alignas(16) T x[order][Stride];
  T l[order][order + 1];  // by columns

  /// Works in registers. Returns whether the solution is finite.
  TESSEL_FUNCTION bool solve_column(int col, int rows, bool unit) {
    T column[order];
    TESSEL_UNROLL
    for (int i = 0; i < order; ++i) {
      column[i] = x[i][col];
    }
    bool finite = true;
    slide<order, slide_granule<order>>(0, rows, rows, [&](int k, auto reach) {
      const T* const below = &l[k][k];
      const T unknown = unit ? column[0] : unknown_of(column[0], below[0]);
      x[k][col] = unknown;
      finite = finite && all_finite(unknown);
      TESSEL_UNROLL
      for (int i = 1; i < decltype(reach)::width; ++i) {
        column[i - 1] = minus_product(column[i], reach.has(i) ? below[i] : T{}, unknown);
      }
    });
    return finite;
  }
};

/// For a triangle of one panel's order. The whole team stages it, with lanes on neighbouring addresses.
template <class T>
struct PanelTrsm {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  static constexpr int order = tuning::panel<T>;
  static constexpr int strip = 32;
  using Swapper = SwapRows<T, threads, order, strip>;
  using Staged = StagedTriangle<T, strip + 1>;

  /// Returns false if a column of this thread's is not finite.
  template <class Team>
  TESSEL_FUNCTION static bool solve(const Team& team, Staged& staged, const Matrix<const T>& l, const Matrix<T>& x,
                                    bool unit) {
    const int rank = team.rank();
    T held_l[order * order / threads];
    T held_x[order * strip / threads];
    for_share<threads, order, order>(
        rank, l.column_major(), [&](int turn, int i, int j) { held_l[turn] = i < l.rows && j <= i ? l(i, j) : T{}; });
    for_share<threads, order, strip>(rank, x.column_major(), [&](int turn, int i, int j) {
      held_x[turn] = i < x.rows && j < x.cols ? x(i, j) : T{};
    });
    for_share<threads, order, order>(rank, l.column_major(),
                                     [&](int turn, int i, int j) { staged.l[j][i] = held_l[turn]; });
    for_share<threads, order, strip>(rank, x.column_major(),
                                     [&](int turn, int i, int j) { staged.x[i][j] = held_x[turn]; });
    team.barrier();  // both are staged before they are read

    const bool finite = rank >= x.cols || staged.solve_column(rank, x.rows, unit);
    team.barrier();  // the solution is complete before it is stored
    for_share<threads, order, strip>(rank, x.column_major(), [&](int /*turn*/, int i, int j) {
      if (i < x.rows && j < x.cols) {
        x(i, j) = staged.x[i][j];
      }
    });
    return finite;
  }
};

/// For a triangle of several panels. Each thread keeps a row of the strip in registers until that row's panel is solved.
template <class T>
struct BlockTrsm {
  static constexpr int threads = tuning::trsm_rows;
  static constexpr int teams_per_sm = 2;
  static constexpr int order = tuning::panel<T>;
  static constexpr int strip = order / 2;
  using Swapper = SwapRows<T, threads, threads / 2, strip>;
  using Staged = StagedTriangle<T, strip + Pack<T>::size>;

  /// Returns false if a column of this thread's is not finite.
  template <class Team>
  TESSEL_FUNCTION static bool solve(const Team& team, Staged& staged, const Matrix<const T>& l, const Matrix<T>& x,
                                    bool unit) {
    const int row = team.rank();
    T own[strip];
    T entries[order];
    load(own, x, row, 0, x.cols);
    load(entries, l, row, 0, row + 1);
    bool finite = true;
    TESSEL_UNROLL_BY(1)
    for (int top = 0; top < l.rows; top += order) {
      const auto in_panel = static_cast<u32>(row - top);
      if (in_panel < order) {
        each<order>([&](int k) { staged.l[k][in_panel] = entries[k]; });
        each<strip>([&](int j) { staged.x[in_panel][j] = own[j]; });
      }
      team.barrier();  // the panel is staged before it is solved
      if (in_panel < strip) {
        finite = (staged.solve_column(in_panel, min(int{order}, l.rows - top), unit) ||
                  static_cast<int>(in_panel) >= x.cols) && finite;
        each<order>([&](int k) { entries[k] = T{}; });  // so that the solve may have their registers
        each<strip>([&](int j) { own[j] = T{}; });
      }
      team.barrier();  // its unknowns are complete before they are used
      if (in_panel < order) {
        for (int j = 0; j < x.cols && row < x.rows; ++j) {
          x(row, j) = staged.x[in_panel][j];
        }
      } else if (row > top && row < l.rows) {
        subtract_panel(own, entries, staged);
      }
      load(entries, l, row, top + order, row + 1);
      team.barrier();  // they are read before the next panel takes their place
    }
    return finite;
  }

 private:
  template <int Count, class Visit>
  TESSEL_FUNCTION static void each(const Visit& visit) {
    TESSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      visit(i);
    }
  }

  /// Columns [first, end) of a row, as far as they exist, and then zeros.
  template <int Count, class Entry>
  TESSEL_FUNCTION static void load(T (&to)[Count], const Matrix<Entry>& from, int row, int first, int end) {
    const int present = row < from.rows ? end - first : 0;
    i64 place = row * from.row_stride + first * from.col_stride;
    each<Count>([&](int k) {
      to[k] = k < present ? from.data[place] : T{};
      place += from.col_stride;
    });
  }

  TESSEL_FUNCTION static void subtract_panel(T (&own)[strip], const T (&entries)[order], const Staged& staged) {
    each<order>([&](int k) { each<strip>([&](int j) { own[j] = minus_product(own[j], entries[k], staged.x[k][j]); }); });
  }
};

/// `Solver` is one of the two above.
template <class T, class Solver>
struct SwapAndTrsm {
  static constexpr int threads = Solver::threads;
  static constexpr int teams_per_sm = Solver::teams_per_sm;
  using Swapper = typename Solver::Swapper;

  struct Scratch {
    typename Solver::Staged staged;
    typename Swapper::Scratch moves;
  };

  TrsmJob<T> job;

  [[nodiscard]] i64 teams() const { return Swapper{job.count, job.b}.strips(); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.error_flag != nullptr && *job.error_flag != 0) {
      return;
    }
    const Triangle<T>& triangle = job.triangle;
    const Swapper swapper{job.count, job.b, job.swaps};
    if (swapper.run_strip(team, scratch.moves, team.index()) && triangle.l.rows > 0) {
      team.barrier();  // rows are in place before they are solved
    }
    const int system = swapper.system_of(team.index());
    const int begin = swapper.first_col_of(team.index());
    const int end = min(begin + Swapper::strip, job.b.cols);
    if (const int from = max(begin, triangle.first_col); triangle.l.rows > 0 && from < end) {
      const bool finite = Solver::solve(team, scratch.staged, triangle.l[system],
                                        job.b[system].block(triangle.top, from, triangle.l.rows, end - from), triangle.unit);
      if (!finite && triangle.status.data != nullptr) {
        report_not_finite(&triangle.status[system], job.b.rows);
      }
    }
  }
};

template <template <class> class Solver, class Exec, class T>
void launch_trsm(const Exec& exec, const TrsmJob<T>& job) {
  const SwapAndTrsm<T, Solver<T>> kernel{job};
  launch_gpu(exec, "tessel::lu::trsm", kernel.teams(), kernel);
}

}  // namespace tessel::detail::lu
