// Banded and tridiagonal matrices as the calls take them.
#pragma once

#include <limits>

#include "lu/stored.hpp"

namespace tessel::test {

/// LAPACK's storage of a's band and `filled` more diagonals above it. The rest is NaN, which no call may use.
template <class T>
Dense<T> band_storage(const Dense<T>& a, int lower, int upper, int filled = 0) {
  Dense<T> band{2 * lower + upper + 1, a.cols};
  for (int j = 0; j < a.cols; ++j) {
    for (int row = 0; row < band.rows; ++row) {
      const int i = row + j - lower - upper;
      const bool stored = i >= 0 && i < a.rows && j - i <= upper + filled;
      band(row, j) = stored ? a(i, j) : T(std::numeric_limits<RealOf<T>>::quiet_NaN());
    }
  }
  return band;
}

/// A tridiagonal matrix is kept as n x 3: its lower, main and upper diagonals.
template <class T>
Dense<T> expanded(const Dense<T>& diagonals, bool periodic = false) {
  const int n = diagonals.rows;
  Dense<T> a{n, n};
  for (int i = 0; i < n; ++i) {
    for (int j = i - 1; j <= i + 1; ++j) {
      if (periodic || (j >= 0 && j < n)) {
        a(i, (j + n) % n) += diagonals(i, j - i + 1);
      }
    }
  }
  return a;
}

template <class T, class Exec>
struct StoredDiagonals {
  Stored<T, Exec> all;

  /// Of every system, or of the first.
  [[nodiscard]] auto batch(int which) const { return Kokkos::subview(all.matrices(), Kokkos::ALL, Kokkos::ALL, which); }
  [[nodiscard]] auto one(int which) const { return Kokkos::subview(all.matrix(), Kokkos::ALL, which); }
};

}  // namespace tessel::test
