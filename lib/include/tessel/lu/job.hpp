// Plain elimination's rules, and a dense call reduced to its element type. The wide and the narrow LU share both.
#pragma once

#include <tessel/core/arithmetic.hpp>
#include <tessel/core/strided.hpp>
#include <tessel/tile/atomics.hpp>
#include <tessel/tile/narrow_teams.hpp>

namespace tessel::detail {

/// The pivot is the first entry for which this is largest. All NaNs tie, because their payloads differ between devices.
template <class T>
TESSEL_FUNCTION BitsOf<T> pivot_merit(T x) {
  return smaller<BitsOf<T>>(magnitude_bits(x), FloatFormat<BitsOf<T>>::infinity + 1);
}

template <class T>
TESSEL_FUNCTION bool is_zero(T x) {
  return magnitude_bits(x) == 0;
}

/// The status after step k, given the status before it.
template <class T>
TESSEL_FUNCTION int status_after(int status, int k, T pivot) {
  return status == 0 && (is_zero(pivot) || !is_finite(pivot)) ? k + 1 : status;
}

/// Changes a status of 0 to n + 1. Any number of threads may do so at once.
TESSEL_FUNCTION void report_not_finite(int* status, int n) {
  if (load_relaxed(status) == 0) {
    store_relaxed(status, n + 1);
  }
}

/// Applies steps [first, end) of the row exchanges to one column.
template <class T>
TESSEL_FUNCTION void exchange_rows(const Matrix<T>& a, int col, Strided<const int> pivots, int first, int end) {
  for (int k = first; k < end; ++k) {
    if (const int row = pivots[k]; row != k) {
      exchange(a(k, col), a(row, col));
    }
  }
}

template <class T>
struct FactorJob {
  Matrix<T> a;
  Strided<int> pivots;
  int* status;
  bool pivoting;

  TESSEL_FUNCTION int steps() const { return smaller(a.rows, a.cols); }
};

template <class T>
struct SubstituteJob {
  Matrix<const T> a;
  Strided<const int> pivots;
  Matrix<T> b;
  /// If not null, the pivots are the user's: a bad one is reported here, and b is left alone.
  int* fault;
  /// If not null, the factorisation's status, to be changed from 0 to n + 1 if the solution is not finite.
  int* status;

  TESSEL_FUNCTION bool is_row(int pivot) const { return pivot >= 0 && pivot < a.rows; }
};

// Compiled in lib/src for float and double.
template <class T>
void narrow_factor(NarrowTeams& teams, const FactorJob<T>& job);
template <class T>
void narrow_substitute(NarrowTeams& teams, const SubstituteJob<T>& job);
/// Factors and substitutes, with the pivots in workspace.
template <class T>
void narrow_solve(NarrowTeams& teams, FactorJob<T> job, Matrix<T> b);

}  // namespace tessel::detail
