// A block-tridiagonal call, reduced to its element type. The GPU and CPU kernels share it.
#pragma once

#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::block_tridiagonal {

/// A sequence of matrices for each system.
template <class T>
struct Blocks {
  Matrices<T> first;
  i64 step = 0;

  /// Block i of every system.
  TESSEL_FUNCTION Matrices<T> operator[](int i) const {
    return {{first.data + i * step, first.rows, first.cols, first.row_stride, first.col_stride}, first.stride};
  }
  Blocks from(i64 system) const { return {first.from(system), step}; }
};

/// It factors if it has a status, and otherwise only reads the matrices and pivots. It solves if b has columns.
template <class T>
struct Job {
  i64 count;
  int n;
  Blocks<const T> lower;
  Blocks<T> diagonal;
  Blocks<T> upper;
  Blocks<int> pivots;  // a column for each block
  Blocks<T> b = {};
  Strided<int> status = {};
  bool pivoting = false;
  /// If not null, and not zero there, the pivots are bad and nothing may be done.
  const int* error_flag = nullptr;

  TESSEL_FUNCTION int m() const { return diagonal.first.rows; }
  TESSEL_FUNCTION int sides() const { return b.first.cols; }
  TESSEL_FUNCTION bool factors() const { return status.data != nullptr; }
  /// Whether the systems are one entry apart, as in LayoutLeft.
  bool adjacent() const { return diagonal.first.stride == 1; }
  TESSEL_FUNCTION bool failed() const { return error_flag != nullptr && *error_flag != 0; }

  /// The job of `systems` of these, from `system` on.
  Job part(i64 system, i64 systems) const {
    return {systems,
            n,
            lower.from(system),
            diagonal.from(system),
            upper.from(system),
            pivots.from(system),
            b.from(system),
            factors() ? status.from(system) : status,
            pivoting};
  }

  /// A system's status after block i, given that before it and the block's own.
  TESSEL_FUNCTION int status_after(int before, int i, int within) const {
    return before == 0 && within != 0 ? i * m() + within : before;
  }
  TESSEL_FUNCTION int final_status(int of_pivots, bool finite) const {
    return status_after(of_pivots, n, finite ? 0 : 1);
  }
};

/// Compiled in lib/src for float, double and their std::complex.
template <class T>
void cpu_run(CpuTeams& teams, const Job<T>& job);

}  // namespace tessel::detail::block_tridiagonal
