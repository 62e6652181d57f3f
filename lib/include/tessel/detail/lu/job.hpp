// A dense or banded call, reduced to its element type. The GPU and CPU kernels share these.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::lu {

template <class T>
TESSEL_FUNCTION bool is_usable_pivot(const T& pivot) {
  return !is_zero(pivot) && all_finite(pivot);
}

/// The status after step k, given the status before it.
template <class T>
TESSEL_FUNCTION int status_after(int status, int k, const T& pivot) {
  return status == 0 && !is_usable_pivot(pivot) ? k + 1 : status;
}

template <class T>
TESSEL_FUNCTION T multiplier(const T& entry, const T& pivot) {
  return is_zero(pivot) ? entry : quotient(entry, pivot);
}

/// What substitution divides by. An infinite pivot would give 0, which would pass for a solution.
template <class T>
TESSEL_FUNCTION T divisor_of(const T& pivot) {
  return all_finite(pivot) ? pivot : nan_of<T>();
}

template <class T>
TESSEL_FUNCTION T unknown_of(const T& side, const T& pivot) {
  return quotient(side, divisor_of(pivot));
}

/// Changes a status of 0 to n + 1. Any number of threads may do so at once.
TESSEL_FUNCTION void report_not_finite(int* status, int n) {
  if (load_relaxed(status) == 0) {
    store_relaxed(status, n + 1);
  }
}

/// The row whose content ends in `row` after steps [first, end) of the row swaps.
TESSEL_FUNCTION int source_of(int row, Strided<const int> pivots, int first, int end) {
  TESSEL_UNROLL_BY(16)
  for (int k = end - 1; k >= first; --k) {
    const int other = pivots[k];
    row = row == k ? other : row == other ? k : row;
  }
  return row;
}

/// How many diagonals below and above the main one may hold entries. The default is a dense matrix.
struct Band {
  static constexpr int whole = 1 << 30;
  int lower = whole;
  int upper = whole;

  TESSEL_FUNCTION bool dense() const { return lower == whole; }
};

/// tessel::bad_arguments
inline constexpr int bad_arguments = -1;

/// Which matrix a solve with the factors of A is for.
struct Transposition {
  bool transposed;
  bool conjugated;
};

template <class T>
struct FactorJob {
  i64 count;
  Matrices<T> a;
  Matrices<int> pivots;  // a column for each matrix; null if they are not wanted
  Strided<int> status;
  bool pivoting;
  Band band = {};

  TESSEL_FUNCTION int steps() const { return min(a.rows, a.cols); }
  /// The job of `matrices` of these, from `first` on.
  TESSEL_FUNCTION FactorJob part(i64 first, i64 matrices) const {
    return {matrices, a.from(first), pivots.from(first), status.from(first), pivoting, band};
  }
};

template <class T>
struct SubstituteJob {
  i64 count;
  Matrices<const T> a;
  Matrices<const int> pivots;
  Matrices<T> b;
  /// If not null, the factorisations' statuses, to be changed from 0 to n + 1 where a solution is not finite.
  Strided<int> status = {};
  /// If not null, and not zero there, the pivots are bad and nothing may be done.
  const int* error_flag = nullptr;
  /// Whether `a` is the transpose of the factors. Its upper triangle then has the unit diagonal, and rows are swapped
  /// last.
  bool transposed = false;
  Band band = {};

  TESSEL_FUNCTION bool failed() const { return error_flag != nullptr && *error_flag != 0; }
};

template <class T>
TESSEL_FUNCTION SubstituteJob<T> substitution_after(const FactorJob<T>& job, const Matrices<T>& b) {
  return {job.count, job.a.read_only(), job.pivots.read_only(), b, job.status};
}

/// The pivots play no part: row swaps only reorder the columns of the inverse, which keeps its 1-norm.
template <class T>
struct ConditionJob {
  i64 count;
  Matrices<const T> a;
  Strided<const RealOf<T>> norms;  // null if the caller gave a number
  double norm;
  Strided<RealOf<T>> results;

  TESSEL_FUNCTION double norm_of(i64 system) const { return norms.data != nullptr ? norms[system] : norm; }
  TESSEL_FUNCTION bool is_singular(i64 system) const {
    int usable = 0;
    for (int k = 0; k < a.rows; ++k) {
      usable += is_usable_pivot(a[system](k, k)) ? 1 : 0;
    }
    return usable < a.rows;
  }
};

/// Lets a test reach the CPU's kernels for narrower vectors than its processor has. No call may be running.
void limit_cpu_vectors(int bytes);

// Compiled in lib/src for float, double and their std::complex.
template <class T>
void cpu_condition(CpuTeams& teams, const ConditionJob<T>& job);
template <class T>
void cpu_substitute(CpuTeams& teams, const SubstituteJob<T>& job);
/// Factors, and solves for b if that has columns. If the job has no pivots, they are kept in scratch or workspace.
template <class T>
void cpu_factor_and_solve(CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b);
}  // namespace tessel::detail::lu
