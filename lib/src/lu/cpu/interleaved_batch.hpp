// Batched LU in an interleaved layout, as in the compact routines of batched BLAS: one thread takes several small
// systems at once, each in one SIMD lane. Unlike in those routines, the caller's layout is free, and each lane pivots.
#pragma once

#include "backend/vector_loop.hpp"
#include "lu/cpu/panel.hpp"
#include "lu/cpu/staging.hpp"

namespace tessel::detail::lu {

/// Solves for systems whose factors are one entry apart, with one in each lane.
template <class T>
void substitute_interleaved(const SubstituteJob<T>& job, T* scratch) {
  const auto count = static_cast<int>(job.count);
  const int n = job.a.rows;
  const Matrix<T> x = column_major_matrix(scratch, count, n, spread_stride<T>(count));
  const auto swap_rows = [&] {
    for (int step = 0; step < n; ++step) {
      const int k = job.transposed ? n - 1 - step : step;
      for (int system = 0; system < count; ++system) {
        detail::swap_values(x(system, k), x(system, job.pivots[system](k, 0)));
      }
    }
  };
  for (int side = 0; side < job.b.cols; ++side) {
    const Matrix<T> b = columns_of(job.b, count, side);
    copy_block(b.read_only(), x);
    if (!job.transposed) {
      swap_rows();
    }
    kernels<T>().solve_interleaved(job.a[0], x, !job.transposed);
    kernels<T>().solve_interleaved(job.a[0].rotated(), x.rotated().upside_down(), job.transposed);
    if (job.transposed) {
      swap_rows();
    }
    copy_block(x.read_only(), b);
  }
}

/// Factors `group_systems` matrices in a copy, and solves for b if that has columns.
template <class T>
class InterleavedLu {
 public:
  static constexpr int order = tuning::cpu::interleaved_order<T>;
  static constexpr int systems = group_systems<T>;

  void solve(const FactorJob<T>& job, const Matrices<T>& b, Lines later) {
    const Matrices<T>& a = job.a;
    const bool down = a.column_major();
    const Matrices<T> held{{entries_, a.rows, a.cols, systems * (down ? 1 : a.cols), systems * (down ? a.rows : 1)}, 1};
    const Matrices<int> pivots{{pivots_, job.steps(), 1, systems, 0}, 1};
    copy_matrices(a.read_only(), held, systems);
    kernels<T>().factor_interleaved(held, pivots_, job.pivoting, later);
    copy_matrices(held.read_only(), a, systems);
    if (b.cols > 0) {
      substitute_interleaved<T>({systems, held.read_only(), pivots.read_only(), b}, sides_);
    }
    int status[systems] = {};
    for (int k = 0; k < pivots.rows; ++k) {
      TESSEL_VECTOR_LOOP
      for (int system = 0; system < systems; ++system) {
        status[system] = status_after(status[system], k, held[system](k, k));
      }
    }
    for (int system = 0; system < systems; ++system) {
      report(job, system, pivots[system].column(0), status[system], b[system]);
    }
  }

 private:
  alignas(64) T entries_[order * order * systems];
  T sides_[order * spread_stride<T>(systems)];
  int pivots_[order * systems];
};

}  // namespace tessel::detail::lu
