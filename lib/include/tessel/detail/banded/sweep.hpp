// A banded solve is two sweeps over each side, one for each factor. An item is one side of one system.
#pragma once

#include <tessel/detail/backend/divider.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

template <class T>
struct SweepItem {
  Matrix<const T> a;
  Strided<const int> pivots;
  Strided<T> b;
  int* status;  // or null

  /// Stores an unknown that no later step changes.
  TESSEL_FUNCTION void finish(int k, const T& x) const {
    b[k] = x;
    if (status != nullptr && !all_finite(x)) {
      lu::report_not_finite(status, a.rows);
    }
  }
};

/// A solve with the lower triangle of `a`. For L that has a unit diagonal, and pivots; for U it has neither.
template <class T>
struct Sweep {
  i64 count;
  Matrices<const T> a;
  int width;
  Matrices<const int> pivots;
  Matrices<T> b;
  Strided<int> status;
  const int* error_flag;
  Divider by_count;

  TESSEL_FUNCTION i64 items() const { return count * b.cols; }
  TESSEL_FUNCTION bool failed() const { return error_flag != nullptr && *error_flag != 0; }
  /// How many rows step k changes.
  TESSEL_FUNCTION int rows_below(int k) const { return min(width, a.rows - 1 - k); }

  TESSEL_FUNCTION SweepItem<T> item(i64 number) const {
    const i64 side = b.cols == 1 ? 0 : by_count.quotient(number);
    const i64 system = number - side * count;
    return {a[system], pivots[system].column(0), b[system].column(static_cast<int>(side)),
            status.data != nullptr ? &status[system] : nullptr};
  }
};

template <class T>
lu::SubstituteJob<T> substitution_within_band(const lu::FactorJob<T>& job, const Matrices<T>& b) {
  lu::SubstituteJob<T> solve = lu::substitution_after(job, b);
  solve.band = job.band;
  return solve;
}

template <class T>
TESSEL_FUNCTION Sweep<T> lower_sweep(const lu::SubstituteJob<T>& job, const Divider& by_count) {
  return {job.count, job.transposed ? job.a.transposed() : job.a, job.band.lower, job.pivots, job.b, {}, job.error_flag,
          by_count};
}

template <class T>
TESSEL_FUNCTION Sweep<T> upper_sweep(const lu::SubstituteJob<T>& job, const Divider& by_count) {
  return {job.count,
          job.transposed ? job.a : job.a.rotated(),
          job.band.lower + job.band.upper,
          {},
          job.transposed ? job.b : job.b.upside_down(),
          job.status,
          job.error_flag,
          by_count};
}

/// Only the host can make a Divider.
template <class T>
Sweep<T> lower_sweep(const lu::SubstituteJob<T>& job) {
  return lower_sweep(job, Divider(max<i64>(job.count, 1)));
}

template <class T>
Sweep<T> upper_sweep(const lu::SubstituteJob<T>& job) {
  return upper_sweep(job, Divider(max<i64>(job.count, 1)));
}

}  // namespace tessel::detail::banded
