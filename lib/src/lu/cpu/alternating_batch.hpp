// Solves for a whole batch in LayoutLeft that is too small to give each thread a vector of systems. All share each
// cache line, so threads share rows.
#pragma once

#include "lu/cpu/substitution.hpp"

namespace tessel::detail::lu {

template <class T>
bool suits_alternating(const SubstituteJob<T>& job) {
  return job.count > 1 && job.count <= tuning::cpu::most_alternating<T> && job.a.stride == 1 && job.b.stride == 1 &&
         job.a.row_stride == job.count && job.b.row_stride == job.count &&
         job.b.cols <= tuning::cpu::alternating_sides && job.a.rows >= tuning::cpu::least_alternating_order;
}

template <class T>
void substitute_alternating(const CpuTeams& teams, const SubstituteJob<T>& job) {
  const Kernels<T>& simd = kernels<T>();
  const auto count = static_cast<int>(job.count);
  const int n = job.a.rows;
  const int sharing =
      teams.teams_for(i64{n} * n * count * job.b.cols, tuning::cpu::least_alternating_bytes / sizeof(T));
  const auto solve = [&](const Matrix<const T>& l, const Matrix<T>& x, bool unit) {
    share_rows(
        teams, sharing, n, sharing > 1 ? tuning::cpu::alternating_steps : n,
        [&](Range rows, Range steps) { simd.update_alternating(l, x, count, rows, steps); },
        [&](int first, int size) {
          simd.solve_alternating(l.block(first, first, size, size), x.block(first, 0, size, x.cols), count, unit);
        });
  };
  const auto swap_rows = [&] {
    for (int system = 0; system < count; ++system) {
      swap_in_block(job.b[system], job.pivots[system].column(0), {0, n}, job.transposed);
    }
  };
  if (!job.transposed) {
    swap_rows();
  }
  solve(job.a[0], job.b[0], !job.transposed);
  solve(job.a[0].rotated(), job.b[0].upside_down(), job.transposed);
  if (job.transposed) {
    swap_rows();
  }
}

}  // namespace tessel::detail::lu
