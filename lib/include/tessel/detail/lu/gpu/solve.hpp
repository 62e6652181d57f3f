// Chooses the GPU's kernels for getrf, getrs and gesv. Small systems take one launch, or with many sides two, of which
// the second has a thread for each side. Others take the blocked LU, and then the solve by look-back, or for many sides
// a blocked TRSM, in which GEMM tiles update the rows below.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/lu/gpu/blocked_lu.hpp>
#include <tessel/detail/lu/gpu/look_back_solve.hpp>
#include <tessel/detail/lu/gpu/many_sides.hpp>
#include <tessel/detail/lu/gpu/small_batched.hpp>

namespace tessel::detail::lu {

template <class T>
bool is_small(i64 count, const Matrix<T>& a, int sides = 0) {
  const int order = max(a.rows, a.cols);
  return order <= tuning::small_order<std::remove_const_t<T>> && sides <= tuning::most_small_sides(order, count);
}

enum class SolveMethod { small, look_back, blocked };

template <class T>
SolveMethod method_for(const SubstituteJob<T>& job) {
  const bool few_sides =
      job.b.cols <= tuning::look_back_sides || job.count * job.b.cols * job.b.rows <= tuning::look_back_rows;
  const bool warps_are_better =
      few_sides && job.a.rows > min_lanes && job.count * job.b.cols > tuning::small_right_hand_sides;
  if (is_small(job.count, job.a, job.b.cols) && job.status.data == nullptr && !warps_are_better) {
    return SolveMethod::small;
  }
  return few_sides ? SolveMethod::look_back : SolveMethod::blocked;
}

/// What gpu_substitute needs.
template <class T>
i64 substitute_words(const SubstituteJob<T>& job) {
  return job.b.cols > 0 && method_for(job) == SolveMethod::look_back ? PublishedSides<T>::words(job) : 0;
}

/// The same for any part of the job's systems.
template <class T>
i64 most_substitute_words(SubstituteJob<T> job) {
  const i64 whole = substitute_words(job);
  job.count = min(job.count, tuning::look_back_rows / max<i64>(1, i64{job.b.cols} * job.b.rows));
  return max(whole, substitute_words(job));
}

template <class Exec, class T>
void blocked_substitute(const Exec& exec, const SubstituteJob<T>& job) {
  const int n = job.a.rows;
  const RowSwaps all{job.pivots, 0, n, job.transposed};
  trsm_block(
      exec,
      TrsmJob<T>{job.count, job.b, job.transposed ? RowSwaps{} : all, {{}, 0, 0, !job.transposed}, job.error_flag},
      job.a, 0, n);
  trsm_block(exec,
             TrsmJob<T>{job.count, job.b.upside_down(), {}, {{}, 0, 0, job.transposed, job.status, n}, job.error_flag},
             job.a.rotated(), 0, n);
  if (job.transposed) {
    launch_block_trsm(exec, TrsmJob<T>{job.count, job.b, all, {}, job.error_flag});
  }
}

template <class Exec, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): the kernels write it
void gpu_substitute(const Exec& exec, const SubstituteJob<T>& job, u64* memory) {
  const SolveMethod method = method_for(job);
  if (takes_many_sides(exec, job)) {
    substitute_many_sides(exec, job);
  } else if (method == SolveMethod::small) {
    const FactorJob<T> factors{job.count, writable(job.a), writable(job.pivots), {}, false};
    launch_small(exec, SmallJob<T>{factors, job.b, true, job.transposed, job.error_flag});
  } else if (method == SolveMethod::look_back) {
    look_back_solve(exec, job, {memory, job.a.rows});
  } else {
    blocked_substitute(exec, job);
  }
}

/// How many matrices are factored at a time in a contiguous copy, or 0 if the batch is factored where it is.
template <class T>
i64 matrices_to_copy(const FactorJob<T>& job, const tuning::Blocking& blocking) {
  const i64 fitting = min(job.count, blocking.bytes_of_copies / (i64{sizeof(T)} * job.a.rows * job.a.cols));
  return job.a.interleaved() && fitting >= tuning::least_matrices_to_copy
             ? ceil_div(job.count, ceil_div(job.count, fitting))
             : 0;
}

/// Factors, and solves for b if that has columns. If the job has no pivots, they are kept in scratch or workspace.
template <class Exec, class T>
void gpu_factor_and_solve(Workspace<Exec>& workspace, FactorJob<T> job, const Matrices<T>& b,
                          const tuning::Blocking& blocking = {}) {
  const Exec& exec = workspace.exec();
  const bool many_sides = takes_many_sides(exec, substitution_after(job, b));
  if (is_small(job.count, job.a, b.cols) && !(many_sides && tuning::repay_two_launches(job.count, b.cols))) {
    launch_small(exec, SmallJob<T>{job, b});
    return;
  }
  const bool small_factors = many_sides && is_small(job.count, job.a);
  const i64 copies = small_factors ? 0 : matrices_to_copy(job, blocking);
  const i64 size = i64{job.a.rows} * job.a.cols;
  BlockedLu<Exec, T> blocked(exec, job, blocking);
  BlockLayout layout;
  const auto words =
      layout.add<u64>(small_factors ? 0 : max(blocked.words(), most_substitute_words(substitution_after(job, b))));
  const auto pivots = layout.add<int>(job.pivots.data == nullptr ? job.count * job.steps() : 0);
  const auto contiguous = layout.add<T>(copies * size);
  void* const block = workspace.acquire(layout.bytes());
  if (job.pivots.data == nullptr) {
    job.pivots = {{pivots.in(block), job.steps(), 1}, job.steps()};
  }
  const auto run = [&](const FactorJob<T>& part, const Matrices<T>& sides) {
    small_factors ? launch_small(exec, SmallJob<T>{part}) : blocked.run(part, words.in(block));
    if (b.cols > 0) {
      gpu_substitute(exec, substitution_after(part, sides), words.in(block));
    }
  };
  if (copies == 0) {
    run(job, b);
    return;
  }
  for (i64 first = 0; first < job.count; first += copies) {
    FactorJob<T> part = job.part(first, min(copies, job.count - first));
    Deinterleave<T> copy{static_cast<int>(part.count), part.a, contiguous.in(block), false};
    launch_gpu(exec, "tessel::lu::deinterleave", copy.teams(), copy);
    part.a = {column_major_matrix(contiguous.in(block), job.a.rows, job.a.cols, job.a.rows), size};
    run(part, b.from(first));
    copy.back = true;
    launch_gpu(exec, "tessel::lu::deinterleave", copy.teams(), copy);
  }
}

}  // namespace tessel::detail::lu
