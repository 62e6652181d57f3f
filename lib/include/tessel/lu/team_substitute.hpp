// Forward and backward substitution by one wide team.
#pragma once

#include <tessel/lu/job.hpp>
#include <tessel/lu/tuning.hpp>
#include <tessel/tile/matrix_step.hpp>

namespace tessel::detail {

enum class Triangle { unit_lower, upper };

/// Solves with a triangle of `a`, of at most a panel's order, in place of b. A warp takes a column of b and holds its
/// rows in its lanes, so no step needs a barrier.
template <Triangle Part, class Team, class T>
TESSEL_FUNCTION void solve_triangle(const Team& team, const Matrix<const T>& a, const Matrix<T>& b) {
  const int i = team.lane();
  for (int j = team.warp(); j < b.cols; j += team.warps()) {
    T x = i < a.rows ? b(i, j) : T{};
    for (int step = 0; step < a.rows; ++step) {
      const int k = Part == Triangle::upper ? a.rows - 1 - step : step;
      const T entry = i < a.rows ? a(i, k) : T{};
      if (Part == Triangle::upper && i == k) {
        x /= entry;
      }
      const T solved = team.shuffle(x, k);
      if (Part == Triangle::upper ? i < k : i > k) {
        x = fused(-entry, solved, x);
      }
    }
    if (i < a.rows) {
      b(i, j) = x;
    }
  }
}

/// Solves with a whole triangle of `a`, a panel at a time. Ends with a barrier.
template <Triangle Part, class Team, class T>
TESSEL_FUNCTION void sweep_triangle(const Team& team, const Matrix<const T>& a, const Matrix<T>& b) {
  constexpr bool upper = Part == Triangle::upper;
  for (int done = 0; done < a.rows; done += lu_tuning::panel) {
    const int size = smaller(lu_tuning::panel, a.rows - done);
    const int first = upper ? a.rows - done - size : done;
    solve_triangle<Part>(team, a.block(first, first, size, size), b.block(first, 0, size, b.cols));
    team.barrier();  // these unknowns are final before the other rows use them

    const int end = upper ? first : a.rows;
    for (int i = (upper ? 0 : first + size) + team.rank(); i < end; i += Team::threads) {
      for (int j = 0; j < b.cols; ++j) {
        T sum = b(i, j);
        for (int step = 0; step < size; ++step) {
          const int k = first + (upper ? size - 1 - step : step);
          sum = fused(-a(i, k), b(k, j), sum);
        }
        b(i, j) = sum;
      }
    }
    team.barrier();  // the next panel's rows are updated before they are solved
  }
}

/// Overwrites b with the solution. Returns whether the entries that this thread looked at are finite.
template <class Team, class T>
TESSEL_FUNCTION bool substitute(const Team& team, const Matrix<const T>& a, Strided<const int> pivots,
                                const Matrix<T>& b) {
  for (int j = team.rank(); j < b.cols; j += Team::threads) {
    exchange_rows(b, j, pivots, 0, a.rows);
  }
  team.barrier();  // rows are in place before they are solved
  sweep_triangle<Triangle::unit_lower>(team, a, b);
  sweep_triangle<Triangle::upper>(team, a, b);
  bool finite = true;
  for_each_entry(team, b, [&](int i, int j) { finite = finite && is_finite(b(i, j)); });
  return finite;
}

}  // namespace tessel::detail
