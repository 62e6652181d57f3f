// Chooses the GPU's kernels for getrf, getrs and gesv: one launch for small systems, and otherwise the blocked LU and a
// blocked TRSM, in which trsm.hpp solves the diagonal blocks and GEMM tiles update the rows below.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/lu/gpu/blocked_lu.hpp>
#include <tessel/detail/lu/gpu/small_batched.hpp>

namespace tessel::detail::lu {

template <class T>
bool is_small(i64 count, const Matrix<T>& a, int sides = 0) {
  return max(a.rows, a.cols) <= tuning::small_order<std::remove_const_t<T>> &&
         sides <= max<i64>(count, tuning::small_right_hand_sides);
}

template <class Exec, class T>
void gpu_trsm(const Exec& exec, SwapAndTrsm<T> rows, const Matrices<const T>& a) {
  for (int first = 0, end = 0; first < a.rows; first = end) {
    end = min(first + tuning::Blocking().block, a.rows);
    trsm_block(exec, rows, a, first, end);
    launch_update(exec, update_below(rows.count, a, rows.b, first, end, a.rows), rows.error_flag);
    rows.swaps = {};
  }
}

template <class Exec, class T>
void gpu_substitute(const Exec& exec, const SubstituteJob<T>& job) {
  if (is_small(job.count, job.a, job.b.cols) && job.status.data == nullptr) {
    const FactorJob<T> factors{job.count, writable(job.a), writable(job.pivots), {}, false};
    launch_small(exec, SmallJob<T>{factors, job.b, true, job.transposed, job.error_flag});
    return;
  }
  const RowSwaps all{job.pivots, 0, job.a.rows, job.transposed};
  gpu_trsm(
      exec,
      SwapAndTrsm<T>{job.count, job.b, job.transposed ? RowSwaps{} : all, {{}, 0, 0, !job.transposed}, job.error_flag},
      job.a);
  gpu_trsm(exec,
           SwapAndTrsm<T>{job.count, job.b.upside_down(), {}, {{}, 0, 0, job.transposed, job.status}, job.error_flag},
           job.a.rotated());
  if (job.transposed) {
    launch_trsm(exec, SwapAndTrsm<T>{job.count, job.b, all, {}, job.error_flag});
  }
}

/// Factors, and solves for b if that has columns. If the job has no pivots, they are kept in scratch or workspace.
template <class Exec, class T>
void gpu_factor_and_solve(Workspace<Exec>& workspace, FactorJob<T> job, const Matrices<T>& b,
                          const tuning::Blocking& blocking = {}) {
  const Exec& exec = workspace.exec();
  if (is_small(job.count, job.a, b.cols)) {
    launch_small(exec, SmallJob<T>{job, b});
    return;
  }
  BlockedLu<Exec, T> blocked(exec, job, blocking);
  BlockLayout layout;
  const auto words = layout.add<u64>(blocked.words());
  const auto pivots = layout.add<int>(job.pivots.data == nullptr ? job.count * job.steps() : 0);
  void* const block = workspace.acquire(layout.bytes());
  if (job.pivots.data == nullptr) {
    job.pivots = {{pivots.in(block), job.steps(), 1}, job.steps()};
  }
  blocked.run(words.in(block), job.pivots);
  if (b.cols > 0) {
    gpu_substitute(exec, substitution_after(job, b));
  }
}

}  // namespace tessel::detail::lu
