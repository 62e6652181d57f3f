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

/// Solves with the transpose of L, whose swaps lie between its columns. So each unknown is a sum down a column of
/// multipliers, taken from its far end. A thread takes whole sides.
template <class Group, class T>
TESSEL_FUNCTION void solve_lower_transposed(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                            const Matrix<T>& b, int lower) {
  team.each(b.cols, [&](int j) {
    for (int k = a.rows - 1; k >= 0; --k) {
      T x = b(k, j);
      for (int i = k + min(lower, a.rows - 1 - k); i > k; --i) {
        x = minus_product(x, a(i, k), b(i, j));
      }
      b(k, j) = b(pivots[k], j);
      b(pivots[k], j) = x;
    }
  });
  team.barrier();  // the solution is complete before any thread uses it
}

/// See SubstituteJob::transposed.
template <class Group, class T>
TESSEL_FUNCTION void substitute_band(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                     const Matrix<T>& b, const lu::Band& band, bool transposed) {
  if (transposed) {
    lu::solve_lower(team, a, b, false, band.lower + band.upper);
    solve_lower_transposed(team, a.transposed(), pivots, b, band.lower);
  } else {
    lu::solve_lower(team, a, b, true, band.lower, pivots);
    lu::solve_lower(team, a.rotated(), b.upside_down(), false, band.lower + band.upper);
  }
}

// Compiled in lib/src for float, double and their std::complex.

/// Factors, and solves for b if that has columns.
template <class T>
void cpu_banded_factor_and_solve(CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b);
/// If `conjugated`, so is b before and after.
template <class T>
void cpu_banded_substitute(CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated);

}  // namespace tessel::detail::banded
