// Plain elimination, written straight from its definition: what every space must equal.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <tessel/lu.hpp>
#include <vector>

namespace tessel::test {

/// Column-major.
template <class T>
struct Dense {
  int rows;
  int cols;
  std::vector<T> entries = std::vector<T>(static_cast<std::size_t>(rows) * cols);

  T& operator()(int i, int j) { return entries[i + static_cast<std::size_t>(j) * rows]; }
  T operator()(int i, int j) const { return entries[i + static_cast<std::size_t>(j) * rows]; }

  void swap_rows(int a, int b) {
    for (int j = 0; j < cols; ++j) {
      std::swap((*this)(a, j), (*this)(b, j));
    }
  }
};

template <class T>
Dense<T> random_matrix(int rows, int cols, unsigned seed = 1) {
  std::mt19937 random(seed);
  Dense<T> a{rows, cols};
  std::generate(a.entries.begin(), a.entries.end(),
                [&] { return static_cast<T>(static_cast<double>(random()) / 0x1p31 - 1); });
  return a;
}

template <class T>
struct Factors {
  Dense<T> lu;
  std::vector<int> pivots;
  int status;
};

template <class T>
Factors<T> plain_factor(Dense<T> a, Pivoting pivoting) {
  std::vector<int> pivots;
  int status = 0;
  for (int k = 0; k < std::min(a.rows, a.cols); ++k) {
    int row = k;
    for (int i = k + 1; i < a.rows && pivoting == Pivoting::partial && !std::isnan(a(row, k)); ++i) {
      if (std::isnan(a(i, k)) || std::abs(a(i, k)) > std::abs(a(row, k))) {
        row = i;
      }
    }
    pivots.push_back(row);
    a.swap_rows(k, row);
    if (status == 0 && (a(k, k) == 0 || !std::isfinite(a(k, k)))) {
      status = k + 1;
    }
    for (int i = k + 1; i < a.rows && a(k, k) != 0; ++i) {
      a(i, k) /= a(k, k);
    }
    for (int j = k + 1; j < a.cols; ++j) {
      for (int i = k + 1; i < a.rows; ++i) {
        a(i, j) = std::fma(-a(i, k), a(k, j), a(i, j));
      }
    }
  }
  return {a, pivots, status};
}

template <class T>
Dense<T> plain_solve(const Factors<T>& factors, Dense<T> b) {
  const Dense<T>& a = factors.lu;
  for (int k = 0; k < a.rows; ++k) {
    b.swap_rows(k, factors.pivots[k]);
  }
  for (int j = 0; j < b.cols; ++j) {
    for (int k = 0; k < a.rows; ++k) {
      for (int i = k + 1; i < a.rows; ++i) {
        b(i, j) = std::fma(-a(i, k), b(k, j), b(i, j));
      }
    }
    for (int k = a.rows - 1; k >= 0; --k) {
      b(k, j) /= a(k, k);
      for (int i = 0; i < k; ++i) {
        b(i, j) = std::fma(-a(i, k), b(k, j), b(i, j));
      }
    }
  }
  return b;
}

}  // namespace tessel::test
