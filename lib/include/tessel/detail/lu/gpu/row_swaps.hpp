// Row swaps, as LAPACK's laswp, by a team for each strip of columns.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu {

/// Steps [first, end) of a factorisation's row swaps.
struct RowSwaps {
  Matrices<const int> pivots = {};
  int first = 0;
  int end = 0;
  bool undo = false;
  /// Columns that have had them already.
  int skip_begin = 0;
  int skip_end = 0;
};

/// Calls visit(turn, i, j) for the entries of a Rows x Cols block that fall to this thread.
template <int Threads, int Rows, int Cols, class Visit>
TESSEL_FUNCTION void for_share(u32 rank, bool by_columns, const Visit& visit) {
  constexpr int turns = max(1, Rows * Cols / Threads);
  optimisation_barrier(rank);
  if (Rows * Cols < Threads && rank >= Rows * Cols) {
    return;
  }
  if (by_columns) {
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      visit(turn, static_cast<int>(rank % Rows), static_cast<int>(rank / Rows) + turn * (Threads / Rows));
    }
  } else {
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      visit(turn, static_cast<int>(rank / Cols) + turn * (Threads / Cols), static_cast<int>(rank % Cols));
    }
  }
}

/// Takes `Order` swaps at a time, which is at most half as many as there are threads.
template <class T, int Threads, int Order, int Strip>
struct SwapRows {
  static constexpr int order = Order;
  static constexpr int strip = Strip;

  struct Scratch {
    int pivots[order];
    int from[2 * order];
    int to[2 * order];  // -1 if nothing moves
  };

  i64 count = 0;
  Matrices<T> b = {};
  RowSwaps swaps = {};

  /// Those of one system follow each other, so that they find its pivots and triangle in the cache.
  TESSEL_FUNCTION i64 strips() const { return count * strips_each(); }
  TESSEL_FUNCTION int strips_each() const { return (b.cols + strip - 1) / strip; }
  TESSEL_FUNCTION int system_of(int number) const { return number / strips_each(); }
  TESSEL_FUNCTION int first_col_of(int number) const { return number % strips_each() * strip; }

  /// Returns whether the strip took any steps. If so the team has met at a barrier, though not since its last stores.
  template <class Team>
  TESSEL_FUNCTION bool run_strip(const Team& team, Scratch& scratch, int number) const {
    const int system = system_of(number);
    const int begin = first_col_of(number);
    const int end = min(begin + strip, b.cols);
    const bool skipped = begin >= swaps.skip_begin && end <= swaps.skip_end;
    const int steps = skipped ? 0 : swaps.end - swaps.first;
    for (int done = 0; done < steps; done += order) {
      const int size = min(int{order}, steps - done);
      plan_moves(team, scratch, system, swaps.undo ? swaps.end - done - size : swaps.first + done, size);
      move_rows(team, scratch, b[system], begin, end);
    }
    return steps > 0;
  }

 private:
  /// Turns `size` swaps, each of which would wait for the one before, into moves that are independent.
  template <class Team>
  TESSEL_FUNCTION void plan_moves(const Team& team, Scratch& scratch, int system, int first, int size) const {
    const int rank = team.rank();
    if (rank < size) {
      scratch.pivots[rank] = swaps.pivots[system](first + rank, 0) - first;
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
    scratch.from[rank] = first + (swaps.undo ? row : source);
    scratch.to[rank] = moves && source != row ? first + (swaps.undo ? source : row) : -1;
  }

  template <class Team>
  TESSEL_FUNCTION void move_rows(const Team& team, const Scratch& scratch, const Matrix<T>& rows, int begin,
                                 int end) const {
    T held[2 * order * strip / Threads];
    const bool whole = end - begin == strip && (end <= swaps.skip_begin || begin >= swaps.skip_end);
    const auto moves = [&](int to, int j) {
      return to >= 0 && (whole || (begin + j < end && (begin + j < swaps.skip_begin || begin + j >= swaps.skip_end)));
    };
    const Matrix<T> own = rows.block(0, begin, rows.rows, strip);
    for_share<Threads, 2 * order, strip>(team.rank(), rows.column_major(), [&](int turn, int i, int j) {
      held[turn] = moves(scratch.to[i], j) ? own(scratch.from[i], j) : T{};
    });
    team.barrier();  // all rows are read before any is overwritten
    for_share<Threads, 2 * order, strip>(team.rank(), rows.column_major(), [&](int turn, int i, int j) {
      if (const int to = scratch.to[i]; moves(to, j)) {
        own(to, j) = held[turn];
      }
    });
  }
};

}  // namespace tessel::detail::lu
