// Unblocked banded LU with partial pivoting, and its solve, as LAPACK's gbtf2 and gbtrs. They are the steps of
// lu/unblocked.hpp, held within the band, after the diagonals that row swaps will fill have been zeroed.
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

template <class Group, class T>
TESSEL_FUNCTION void substitute_band(const Group& team, const Matrix<const T>& a, Strided<const int> pivots,
                                     const Matrix<T>& b, const lu::Band& band) {
  lu::solve_lower(team, a, b, true, band.lower, pivots);
  lu::solve_lower(team, a.rotated(), b.upside_down(), false, band.lower + band.upper);
}

// Compiled in lib/src for float, double and their std::complex.

template <class T>
void cpu_banded_factor(CpuTeams& teams, const lu::FactorJob<T>& job);
template <class T>
void cpu_banded_substitute(CpuTeams& teams, const lu::SubstituteJob<T>& job);

}  // namespace tessel::detail::banded
