// Unblocked banded LU with partial pivoting, and its solves, as LAPACK's gbtf2 and gbtrs. They are the steps of
// lu/unblocked.hpp, held within the band, after the diagonals that row swaps will fill have been zeroed. This defines
// the result.
#pragma once

#include <tessel/detail/lu/unblocked.hpp>

namespace tessel::detail::banded {

/// Zeroes the diagonals of a band that row swaps will fill, and then eliminates.
template <class Group, class T>
TESSEL_FUNCTION int eliminate_band(const Group& team, const Matrix<T>& a, Strided<int> pivots, bool pivoting,
                                   const lu::Band& band) {
  team.each(band.lower, a.cols, true, [&](int diagonal, int j) {
    if (const int i = j - band.upper - 1 - diagonal; i >= 0) {
      a(i, j) = T{};
    }
  });
  return lu::eliminate(team, a, pivots, pivoting, band);  // which reads only column 0 before its first barrier
}

/// Solves with the transpose of L, and undoes the row swaps. The terms come in the order of the dense solve, whose L
/// has had the later swaps: to find a row of that, this follows it back until it leaves the band. A thread takes whole
/// sides.
template <class Group, class T>
TESSEL_FUNCTION void solve_lower_transposed(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                            const Matrix<T>& b, int lower) {
  team.each(b.cols, [&](int j) {
    for (int i = a.rows - 1; i >= 0; --i) {
      const T x = b(i, j);
      for (int k = i - 1, row = pivots[i]; k >= 0 && row - k <= lower; --k) {
        b(k, j) = minus_product(b(k, j), a(row, k), x);
        row = pivots[k] == row ? k : row;
      }
      detail::swap_values(b(i, j), b(pivots[i], j));
    }
  });
  team.barrier();  // the solution is complete before any thread uses it
}

template <class Group, class T>
TESSEL_FUNCTION void conjugate_sides(const Group& team, bool wanted, const Matrix<T>& b) {
  if (wanted && !is_real<T>) {
    team.each(b.rows, b.cols, b.column_major(), [&](int i, int j) { b(i, j) = conjugate(b(i, j)); });
    team.barrier();  // other threads take these entries next
  }
}

template <class Group, class T>
TESSEL_FUNCTION void substitute_band(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                     const Matrix<T>& b, const lu::Band& band, lu::Transposition how = {}) {
  if (how.transposed) {
    conjugate_sides(team, how.conjugated, b);
    lu::solve_lower(team, a.transposed(), b, false, band.lower + band.upper);
    solve_lower_transposed(team, a, pivots, b, band.lower);
    conjugate_sides(team, how.conjugated, b);
  } else {
    lu::solve_lower(team, a, b, true, band.lower, pivots);
    lu::solve_lower(team, a.rotated(), b.upside_down(), false, band.lower + band.upper);
  }
}

}  // namespace tessel::detail::banded
