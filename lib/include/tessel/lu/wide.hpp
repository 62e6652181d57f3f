// The dense calls on a wide space: one launch for small systems, and otherwise blocked.
#pragma once

#include <tessel/core/layout.hpp>
#include <tessel/core/workspace.hpp>
#include <tessel/lu/wide_factor.hpp>
#include <tessel/lu/wide_small.hpp>

namespace tessel::detail {

template <class T>
bool is_small(i64 count, const Matrix<T>& a, int sides = 0) {
  return larger(a.rows, a.cols) <= lu_tuning::small_order<std::remove_const_t<T>> &&
         sides <= larger<i64>(count, lu_tuning::small_right_hand_sides);
}

template <class Exec, class T>
void wide_solve_lower(const Exec& exec, FinishRows<T> rows, const Matrices<const T>& a) {
  for (int first = 0, end = 0; first < a.rows; first = end) {
    end = smaller(first + lu_tuning::Blocking().block, a.rows);
    solve_block(exec, rows, a, first, end);
    launch_update(exec, update_below(rows.count, a, rows.b, first, end, a.rows), rows.refusal);
    rows.exchanges = {};
  }
}

template <class Exec, class T>
void wide_substitute(const Exec& exec, const SubstituteJob<T>& job) {
  if (is_small(job.count, job.a, job.b.cols) && job.status.data == nullptr) {
    const FactorJob<T> factors{job.count, writable(job.a), writable(job.pivots), {}, false};
    launch_small(exec, SmallJob<T>{factors, job.b, true, job.transposed, job.refusal});
    return;
  }
  const Exchanges all{job.pivots, 0, job.a.rows, job.transposed};
  wide_solve_lower(
      exec,
      FinishRows<T>{job.count, job.b, job.transposed ? Exchanges{} : all, {{}, 0, 0, !job.transposed}, job.refusal},
      job.a);
  wide_solve_lower(
      exec, FinishRows<T>{job.count, job.b.upside_down(), {}, {{}, 0, 0, job.transposed, job.status}, job.refusal},
      job.a.rotated());
  if (job.transposed) {
    finish_rows(exec, FinishRows<T>{job.count, job.b, all, {}, job.refusal});
  }
}

/// Factors, and solves for b if that has columns. If the job has no pivots, they are kept in scratch or workspace.
template <class Exec, class T>
void wide_solve(Workspace<Exec>& workspace, FactorJob<T> job, const Matrices<T>& b,
                const lu_tuning::Blocking& blocking = {}) {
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
    wide_substitute(exec, substitution_after(job, b));
  }
}

}  // namespace tessel::detail
