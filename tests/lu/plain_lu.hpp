// Plain elimination, written straight from its definition: what every space must equal.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <random>
#include <tessel/lu.hpp>
#include <vector>

namespace tessel::test {

using detail::RealOf;
using Complex = Kokkos::complex<double>;

template <class Real>
Real plain_minus_product(Real c, Real l, Real u) {
  return std::fma(-l, u, c);
}

template <class Real>
Kokkos::complex<Real> plain_minus_product(Kokkos::complex<Real> c, Kokkos::complex<Real> l, Kokkos::complex<Real> u) {
  return {std::fma(l.imag(), u.imag(), std::fma(-l.real(), u.real(), c.real())),
          std::fma(-l.imag(), u.real(), std::fma(-l.real(), u.imag(), c.imag()))};
}

template <class Real>
Real plain_quotient(Real a, Real b) {
  return a / b;
}

template <class Real>
Kokkos::complex<Real> plain_quotient(Kokkos::complex<Real> a, Kokkos::complex<Real> b) {
  if (std::abs(b.real()) >= std::abs(b.imag())) {
    const Real r = b.imag() / b.real();
    const Real d = std::fma(b.imag(), r, b.real());
    return {std::fma(a.imag(), r, a.real()) / d, std::fma(-a.real(), r, a.imag()) / d};
  }
  const Real r = b.real() / b.imag();
  const Real d = std::fma(b.real(), r, b.imag());
  return {std::fma(a.real(), r, a.imag()) / d, std::fma(a.imag(), r, -a.real()) / d};
}

template <class T>
std::complex<RealOf<T>> standard(const T& x) {
  if constexpr (detail::is_real<T>) {
    return x;
  } else {
    return {x.real(), x.imag()};
  }
}

template <class T>
RealOf<T> plain_size(const T& x) {
  return std::abs(standard(x).real()) + std::abs(standard(x).imag());
}

template <class T>
bool plain_finite(const T& x) {
  return std::isfinite(standard(x).real()) && std::isfinite(standard(x).imag());
}

/// Column-major.
template <class T>
struct Dense {
  int rows;
  int cols;
  std::vector<T> entries = std::vector<T>(static_cast<std::size_t>(rows) * cols);

  T& operator()(int i, int j) { return entries[i + static_cast<std::size_t>(j) * rows]; }
  T operator()(int i, int j) const { return entries[i + static_cast<std::size_t>(j) * rows]; }

  void swap_rows(int a, int b, int first_col = 0) {
    for (int j = first_col; j < cols; ++j) {
      std::swap((*this)(a, j), (*this)(b, j));
    }
  }

  [[nodiscard]] bool finite() const { return std::all_of(entries.begin(), entries.end(), plain_finite<T>); }
};

template <class T>
Dense<T> random_matrix(int rows, int cols, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto real = [&] { return static_cast<RealOf<T>>(static_cast<double>(random()) / 0x1p31 - 1); };
  Dense<T> a{rows, cols};
  for (T& entry : a.entries) {
    if constexpr (detail::is_real<T>) {
      entry = real();
    } else {
      entry = T{real(), real()};
    }
  }
  return a;
}

template <class T>
Dense<T> random_band(int n, int lower, int upper, unsigned seed = 1) {
  Dense<T> a = random_matrix<T>(n, n, seed);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      a(i, j) = i - j > lower || j - i > upper ? T{} : a(i, j);
    }
  }
  return a;
}

template <class T>
struct Factors {
  Dense<T> lu;
  Dense<int> pivots;
  int status;
};

/// With a `band_width`, it is LAPACK's banded elimination: multipliers are not exchanged, and reach that far down.
template <class T>
Factors<T> plain_factor(Dense<T> a, Pivoting pivoting = Pivoting::partial, int band_width = -1) {
  Dense<int> pivots{std::min(a.rows, a.cols), 1};
  int status = 0;
  for (int k = 0; k < pivots.rows; ++k) {
    const int end = band_width < 0 ? a.rows : std::min(a.rows, k + band_width + 1);
    int row = k;
    for (int i = k + 1; i < end && pivoting == Pivoting::partial && !std::isnan(plain_size(a(row, k))); ++i) {
      if (std::isnan(plain_size(a(i, k))) || plain_size(a(i, k)) > plain_size(a(row, k))) {
        row = i;
      }
    }
    pivots(k, 0) = row;
    a.swap_rows(k, row, band_width < 0 ? 0 : k);
    if (status == 0 && (a(k, k) == T{} || !plain_finite(a(k, k)))) {
      status = k + 1;
    }
    for (int i = k + 1; i < end && a(k, k) != T{}; ++i) {
      a(i, k) = plain_quotient(a(i, k), a(k, k));
    }
    for (int j = k + 1; j < a.cols; ++j) {
      for (int i = k + 1; i < end; ++i) {
        a(i, j) = plain_minus_product(a(i, j), a(i, k), a(k, j));
      }
    }
  }
  return {a, pivots, status};
}

/// With `transposed`, it solves with the transpose of the matrix that was factored.
template <class T>
Dense<T> plain_solve(const Factors<T>& factors, Dense<T> b, bool transposed = false) {
  const auto a = [&](int i, int j) { return transposed ? factors.lu(j, i) : factors.lu(i, j); };
  const auto unknown = [](const T& side, const T& pivot) {
    return plain_quotient(side, plain_finite(pivot) ? pivot : pivot * RealOf<T>{0});
  };
  const int n = b.rows;
  for (int k = 0; k < n && !transposed; ++k) {
    b.swap_rows(k, factors.pivots(k, 0));
  }
  for (int j = 0; j < b.cols; ++j) {
    for (int k = 0; k < n; ++k) {
      b(k, j) = transposed ? unknown(b(k, j), a(k, k)) : b(k, j);
      for (int i = k + 1; i < n; ++i) {
        b(i, j) = plain_minus_product(b(i, j), a(i, k), b(k, j));
      }
    }
    for (int k = n - 1; k >= 0; --k) {
      b(k, j) = transposed ? b(k, j) : unknown(b(k, j), a(k, k));
      for (int i = 0; i < k; ++i) {
        b(i, j) = plain_minus_product(b(i, j), a(i, k), b(k, j));
      }
    }
  }
  for (int k = n - 1; k >= 0 && transposed; --k) {
    b.swap_rows(k, factors.pivots(k, 0));
  }
  return b;
}

/// The status that `solve` gives.
template <class T>
int solve_status(const Factors<T>& factors, const Dense<T>& solution) {
  return factors.status == 0 && !solution.finite() ? solution.rows + 1 : factors.status;
}

}  // namespace tessel::test
