// Exchanges rows, and solves with a triangle of one panel's order, on strips of columns.
#pragma once

#include <tessel/lu/register_row.hpp>
#include <tessel/lu/tuning.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

/// Steps [first, end) of a factorisation's row exchanges.
struct Exchanges {
  Matrices<const int> pivots = {};
  int first = 0;
  int end = 0;
  bool undo = false;
  /// Columns that have had them already.
  int skip_begin = 0;
  int skip_end = 0;
};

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
struct FinishRows {
  static constexpr int threads = 128;
  static constexpr int teams_per_core = 4;
  static constexpr int order = lu_tuning::panel<T>;
  static constexpr int strip = 32;

  struct Scratch {
    T l[order][order + 1];  // by columns
    T x[order][strip + 1];
    int pivots[order];
    int from[2 * order];
    int to[2 * order];  // -1 if nothing moves
  };

  i64 count;
  Matrices<T> b;
  Exchanges exchanges;
  Triangle<T> triangle = {};
  const int* refusal = nullptr;

  [[nodiscard]] i64 teams() const { return count * ceil_div(b.cols, strip); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (refusal != nullptr && *refusal != 0) {
      return;
    }
    const int system = team.index() % static_cast<int>(count);
    const int begin = team.index() / static_cast<int>(count) * strip;
    const int end = smaller(begin + strip, b.cols);
    const bool skipped = begin >= exchanges.skip_begin && end <= exchanges.skip_end;
    const int steps = skipped ? 0 : exchanges.end - exchanges.first;
    for (int done = 0; done < steps; done += order) {
      const int size = smaller(int{order}, steps - done);
      plan_moves(team, scratch, system, exchanges.undo ? exchanges.end - done - size : exchanges.first + done, size);
      move_rows(team, scratch, b[system], begin, end);
    }
    if (const int from = larger(begin, triangle.first_col); triangle.l.rows > 0 && from < end) {
      solve(team, scratch, system, b[system].block(triangle.top, from, triangle.l.rows, end - from));
    }
  }

 private:
  /// Calls visit(turn, i, j) for the entries of a Rows x Cols block that fall to this thread.
  template <int Rows, int Cols, class Visit>
  TESSEL_FUNCTION static void for_share(u32 rank, bool by_columns, const Visit& visit) {
    forget_origin(rank);
    if (by_columns) {
      TESSEL_UNROLL
      for (int turn = 0; turn < Rows * Cols / threads; ++turn) {
        visit(turn, static_cast<int>(rank % Rows), static_cast<int>(rank / Rows) + turn * (threads / Rows));
      }
    } else {
      TESSEL_UNROLL
      for (int turn = 0; turn < Rows * Cols / threads; ++turn) {
        visit(turn, static_cast<int>(rank / Cols) + turn * (threads / Cols), static_cast<int>(rank % Cols));
      }
    }
  }

  /// Turns `size` exchanges, each of which would wait for the one before, into moves that are independent.
  template <class Team>
  TESSEL_FUNCTION void plan_moves(const Team& team, Scratch& scratch, int system, int first, int size) const {
    const int rank = team.rank();
    if (rank < size) {
      scratch.pivots[rank] = exchanges.pivots[system](first + rank, 0) - first;
    }
    team.barrier();  // the pivots are here before they are followed
    if (rank < 2 * order) {
      plan_move(scratch, rank, first, size);
    }
    team.barrier();  // the moves are complete before they are made
  }

  /// The first `order` threads follow the rows of the steps, and the others those of their pivots.
  TESSEL_FUNCTION void plan_move(Scratch& scratch, int rank, int first, int size) const {
    const int step = rank % order;
    const int row = step >= size ? 0 : rank < order ? step : scratch.pivots[step];
    bool moves = step < size && (rank < order || row < 0 || row >= size);
    int source = row;
    TESSEL_UNROLL_BY(8)
    for (int k = size - 1; k >= 0; --k) {
      const int other = scratch.pivots[k];
      moves = moves && !(rank >= order && k > step && other == row);  // the later step has this row
      source = source == k ? other : source == other ? k : source;
    }
    scratch.from[rank] = first + (exchanges.undo ? row : source);
    scratch.to[rank] = moves && source != row ? first + (exchanges.undo ? source : row) : -1;
  }

  template <class Team>
  TESSEL_FUNCTION void move_rows(const Team& team, const Scratch& scratch, const Matrix<T>& rows, int begin,
                                 int end) const {
    T held[2 * order * strip / threads];
    const auto moves = [&](int i, int col) {
      return scratch.to[i] >= 0 && col < end && (col < exchanges.skip_begin || col >= exchanges.skip_end);
    };
    for_share<2 * order, strip>(team.rank(), rows.column_major(), [&](int turn, int i, int j) {
      held[turn] = moves(i, begin + j) ? rows(scratch.from[i], begin + j) : T{};
    });
    team.barrier();  // all rows are read before any is overwritten
    for_share<2 * order, strip>(team.rank(), rows.column_major(), [&](int turn, int i, int j) {
      if (moves(i, begin + j)) {
        rows(scratch.to[i], begin + j) = held[turn];
      }
    });
    if (triangle.l.rows > 0) {
      team.barrier();  // rows are in place before they are solved
    }
  }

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
      const T unknown = triangle.unit ? column[0] : quotient(column[0], below[0]);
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
    for_share<order, order>(rank, l.column_major(),
                            [&](int turn, int i, int j) { held_l[turn] = i < l.rows && j <= i ? l(i, j) : T{}; });
    for_share<order, strip>(rank, x.column_major(),
                            [&](int turn, int i, int j) { held_x[turn] = i < x.rows && j < x.cols ? x(i, j) : T{}; });
    for_share<order, order>(rank, l.column_major(), [&](int turn, int i, int j) { scratch.l[j][i] = held_l[turn]; });
    for_share<order, strip>(rank, x.column_major(), [&](int turn, int i, int j) { scratch.x[i][j] = held_x[turn]; });
    team.barrier();  // both are staged before they are read

    if (rank < x.cols) {
      const bool finite = solve_column(scratch, rank, x.rows);
      if (!finite && triangle.status.data != nullptr) {
        report_not_finite(&triangle.status[system], b.rows);
      }
    }
    team.barrier();  // the solution is complete before it is stored
    for_share<order, strip>(rank, x.column_major(), [&](int /*turn*/, int i, int j) {
      if (i < x.rows && j < x.cols) {
        x(i, j) = scratch.x[i][j];
      }
    });
  }
};

template <class Exec, class T>
void finish_rows(const Exec& exec, const FinishRows<T>& kernel) {
  launch_wide(exec, "tessel::lu::rows", kernel.teams(), kernel);
}

}  // namespace tessel::detail
