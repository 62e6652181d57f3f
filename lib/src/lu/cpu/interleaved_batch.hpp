// Batched LU in an interleaved layout, as in the compact routines of batched BLAS: one thread takes several small
// systems at once, each in one SIMD lane. Unlike in those routines, the caller's layout is free, and each lane pivots.
#pragma once

#include "backend/vector_loop.hpp"
#include "lu/cpu/panel.hpp"
#include "lu/cpu/staging.hpp"

namespace tessel::detail::lu {

/// The room for one entry of each of `count` systems.
template <class T>
constexpr int interleaved_stride(int count) {
  return spread_stride<T>(static_cast<int>(ceil_div(count, group_systems<T>)) * group_systems<T>);
}

/// Room for matrices like those of `a` that are one entry apart, where `stride` entries hold one of each.
template <class T, class Like>
Matrices<T> interleaved_at(T* memory, const Matrix<Like>& a, i64 stride) {
  const bool down = a.column_major();
  return {{memory, a.rows, a.cols, stride * (down ? 1 : a.cols), stride * (down ? a.rows : 1)}, 1};
}

/// Solves for systems whose factors are one entry apart, with one in each lane. `scratch` takes a copy of b.
template <class T>
void substitute_interleaved(const SubstituteJob<T>& job, T* scratch) {
  const auto count = static_cast<int>(job.count);
  const Matrices<T> x = interleaved_at(scratch, job.b, interleaved_stride<T>(count));
  if (count % kernels<T>().lanes != 0) {
    __builtin_memset(static_cast<void*>(scratch), 0, sizeof(T) * interleaved_stride<T>(count) * x.rows * x.cols);
  }
  const auto swap_rows = [&] {
    for (int step = 0; step < x.rows; ++step) {
      const int k = job.transposed ? x.rows - 1 - step : step;
      const Strided<const int> rows{&job.pivots(k, 0), job.pivots.stride};
      for (int side = 0; side < x.cols; ++side) {
        const Strided<T> column = x.column(side);
        for (int system = 0; system < count; ++system) {
          detail::swap_values((&column[k])[system], (&column[rows[system]])[system]);
        }
      }
    }
  };
  copy_matrices(job.b.read_only(), x, count);
  if (!job.transposed) {
    swap_rows();
  }
  kernels<T>().solve_interleaved(job.a[0], x[0], count, !job.transposed);
  kernels<T>().solve_interleaved(job.a[0].rotated(), x[0].upside_down(), count, job.transposed);
  if (job.transposed) {
    swap_rows();
  }
  copy_matrices(x.read_only(), job.b, count);
}

/// Factors `group_systems` matrices in a copy, and solves for b if that has columns.
template <class T>
class InterleavedLu {
 public:
  static constexpr int order = tuning::cpu::interleaved_order<T>;
  static constexpr int most_sides = 8;
  static constexpr int systems = group_systems<T>;

  void solve(const FactorJob<T>& job, const Matrices<T>& b, Lines later) {
    const Matrices<T>& a = job.a;
    const Matrices<T> held = interleaved_at(entries_, a, systems);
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
  alignas(64) T sides_[order * most_sides * interleaved_stride<T>(systems)];
  int pivots_[order * systems];
};

}  // namespace tessel::detail::lu
