// Plain elimination by one wide team, on a matrix in scratch or in global memory.
#pragma once

#include <climits>
#include <tessel/lu/job.hpp>
#include <tessel/tile/lanes.hpp>
#include <tessel/tile/matrix_step.hpp>

namespace tessel::detail {

template <class T>
struct PivotCandidate {
  BitsOf<T> merit;
  int row;

  TESSEL_FUNCTION void take_if_better(BitsOf<T> other_merit, int other_row) {
    if (other_merit > merit || (other_merit == merit && other_row < row)) {
      merit = other_merit;
      row = other_row;
    }
  }
};

template <class T, int Threads>
struct EliminateScratch {
  PivotCandidate<T> best_of_warp[Threads / min_lanes];
};

/// The row of the pivot for step k, given to every thread. Holds a barrier.
template <class Team, class T>
TESSEL_FUNCTION int find_pivot(const Team& team, EliminateScratch<T, Team::threads>& scratch, const Matrix<T>& a,
                               int k) {
  const int searching_warps = static_cast<int>(smaller<i64>(team.warps(), ceil_div(a.rows - k, team.lanes())));
  PivotCandidate<T> best{0, INT_MAX};
  if (team.warp() < searching_warps) {
    for (int i = k + team.rank(); i < a.rows; i += Team::threads) {
      best.take_if_better(pivot_merit(a(i, k)), i);
    }
    TESSEL_UNROLL
    for (int distance = 1; distance < team.lanes(); distance *= 2) {
      const auto merit = team.shuffle(best.merit, team.lane() ^ distance);
      best.take_if_better(merit, team.shuffle(best.row, team.lane() ^ distance));
    }
    if (team.lane() == 0) {
      scratch.best_of_warp[team.warp()] = best;
    }
  }
  team.barrier();  // every warp's candidate is written, and the column is read before rows are exchanged
  for (int warp = 0; warp < searching_warps; ++warp) {
    best.take_if_better(scratch.best_of_warp[warp].merit, scratch.best_of_warp[warp].row);
  }
  return best.row;
}

/// Factors `a`, which is the block of a larger matrix that starts at (first, first); pivots and the status are numbered
/// as in that matrix. A barrier must come before; it ends with one, and every thread gets the status.
template <class Team, class T>
TESSEL_FUNCTION int eliminate(const Team& team, EliminateScratch<T, Team::threads>& scratch, const Matrix<T>& a,
                              int first, Strided<int> pivots, bool pivoting) {
  int status = 0;
  for (int k = 0; k < smaller(a.rows, a.cols); ++k) {
    const int row = pivoting ? find_pivot(team, scratch, a, k) : k;
    if (team.rank() == 0) {
      pivots[first + k] = first + row;
    }
    if (row != k) {
      for (int j = team.rank(); j < a.cols; j += Team::threads) {
        exchange(a(k, j), a(row, j));
      }
      team.barrier();  // the pivot is in place before it is read
    }

    const T pivot = a(k, k);
    status = status_after(status, first + k, pivot);
    for (int i = k + 1 + team.rank(); i < a.rows && !is_zero(pivot); i += Team::threads) {
      a(i, k) /= pivot;
    }
    team.barrier();  // multipliers are complete before they are used

    const Matrix<T> rest = a.block(k + 1, k + 1, a.rows - k - 1, a.cols - k - 1);
    for_each_entry(team, rest,
                   [&](int i, int j) { rest(i, j) = fused(-a(k + 1 + i, k), a(k, k + 1 + j), rest(i, j)); });
    team.barrier();  // the next column is final before its pivot is sought
  }
  return status;
}

}  // namespace tessel::detail
