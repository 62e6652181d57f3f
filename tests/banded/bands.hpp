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

enum class Medium { unit, uniform, varying, drifting, scaled_rows, scaled_columns };
inline constexpr std::array media{Medium::unit,     Medium::uniform,     Medium::varying,
                                  Medium::drifting, Medium::scaled_rows, Medium::scaled_columns};

/// The diagonals of a diffusion; for Medium::unit the row is (-1, 2, -1). If it is `closed`, nothing flows out of it,
/// so it is singular but for the rounding of its entries.
template <class T>
Dense<T> diffusion(int n, bool periodic, Medium medium, bool closed) {
  using Real = RealOf<T>;
  const Dense<T> noise = random_matrix<T>(n, 2, n);
  const auto flow = [&](int edge) {
    const T conductance = medium == Medium::unit ? T(1) : T(2) + noise(medium == Medium::uniform ? 0 : edge % n, 0);
    return closed && !periodic && edge % n == 0 ? T{} : conductance;
  };
  const auto scale = [&](Medium wanted, int i) {
    return medium == wanted ? std::pow(Real{1e12}, standard(noise((i + n) % n, 1)).real()) : Real{1};
  };
  const Real drift = medium == Medium::drifting ? 1 + Real{3} / static_cast<Real>(n) : 1;
  Dense<T> a{n, 3};
  for (int i = 0; i < n; ++i) {
    const T leak = T(!closed && periodic && i == n / 2 ? 1 : 0);
    const T row[3] = {-flow(i) * drift, flow(i) * drift + flow(i + 1) + leak, -flow(i + 1)};
    for (int j = 0; j < 3; ++j) {
      a(i, j) = row[j] * scale(Medium::scaled_rows, i) * scale(Medium::scaled_columns, i + j - 1);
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
