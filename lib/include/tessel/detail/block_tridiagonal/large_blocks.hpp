// Block-tridiagonal systems with large blocks on a GPU. Each step of job.hpp is a batched call of the dense kernels.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>
#include <tessel/detail/block_tridiagonal/tuning.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::block_tridiagonal {

/// A team reads a system's status from its factors and its solution.
template <class T>
struct FindStatus {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  using Scratch = TeamArgmax<u64, threads>;

  Job<T> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    constexpr u32 bad_pivot = 2;
    const i64 system = team.index();
    const auto fault_of = [&](int row) -> u32 {
      const int i = row / job.m();
      const int k = row % job.m();
      u32 fault = lu::is_usable_pivot(job.diagonal[i][system](k, k)) ? 0 : bad_pivot;
      for (int j = 0; j < job.sides() && fault == 0; ++j) {
        fault = all_finite(job.b[i][system](k, j)) ? 0 : 1;
      }
      return fault;
    };
    const int row = GpuTeamGroup<Team>{team, scratch}.argmax(0, job.n * job.m(), fault_of);
    if (team.rank() == 0) {
      const u32 fault = fault_of(row);
      job.status[system] = job.final_status(fault == bad_pivot ? row + 1 : 0, fault == 0);
    }
  }
};

/// c -= l u with a thread for each entry of c, where that has too few columns to fill the GEMM's tiles.
template <class T>
struct SubtractThinProduct {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  using Scratch = NoScratch;

  lu::TrailingUpdate<T> update;
  const int* error_flag;

  [[nodiscard]] TESSEL_FUNCTION i64 entries() const { return update.count * update.c.rows * update.c.cols; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const i64 index = team.launch_rank();
    if (index >= entries() || (error_flag != nullptr && *error_flag != 0)) {
      return;
    }
    const i64 size = entries() / update.count;
    const i64 system = update.l.interleaved() ? index % update.count : index / size;
    const i64 place = update.l.interleaved() ? index / update.count : index % size;
    const auto i = static_cast<int>(place % update.c.rows);
    const auto j = static_cast<int>(place / update.c.rows);
    T entry = update.c[system](i, j);
    TESSEL_UNROLL_BY(16)
    for (int k = 0; k < update.l.cols; ++k) {
      entry = minus_product(entry, update.l[system](i, k), update.u[system](k, j));
    }
    update.c[system](i, j) = entry;
  }
};

template <class Exec, class T>
void subtract_product(const Exec& exec, const Job<T>& job, const Matrices<T>& c, const Matrices<const T>& l,
                      const Matrices<T>& u) {
  const lu::TrailingUpdate<T> update{job.count, c, l, u.read_only()};
  if (c.cols <= tuning::thin_columns) {
    const SubtractThinProduct<T> kernel{update, job.error_flag};
    launch_gpu(exec, "tessel::block_tridiagonal::product", ceil_div(kernel.entries(), kernel.threads), kernel);
  } else {
    lu::launch_update(exec, update, job.error_flag);
  }
}

template <class Exec, class T>
void run_large_blocks(Workspace<Exec>& workspace, const Job<T>& job) {
  const Exec& exec = workspace.exec();
  const auto solve_for = [&](const Blocks<T>& sides, int i) {
    return lu::SubstituteJob<T>{job.count, job.diagonal[i].read_only(), job.pivots[i].read_only(), sides[i], {},
                                job.error_flag};
  };
  lu::prepare_substitute(workspace, solve_for(job.b, 0));
  if (job.factors()) {
    lu::prepare_substitute(workspace, solve_for(job.upper, 0));
  }
  for (int i = 0; i < job.n; ++i) {
    if (i > 0) {
      subtract_product(exec, job, job.b[i], job.lower[i], job.b[i - 1]);
    }
    if (!job.factors()) {
      lu::run_substitute(workspace, solve_for(job.b, i));
      continue;
    }
    lu::run_factor_and_solve(workspace, lu::FactorJob<T>{job.count, job.diagonal[i], job.pivots[i], job.status, job.pivoting},
                             job.b[i]);
    if (i + 1 < job.n) {
      lu::run_substitute(workspace, solve_for(job.upper, i));
      subtract_product(exec, job, job.diagonal[i + 1], job.lower[i + 1], job.upper[i]);
    }
  }
  for (int i = job.n - 2; i >= 0; --i) {
    subtract_product(exec, job, job.b[i], job.upper[i].read_only(), job.b[i + 1]);
  }
  launch_gpu(exec, "tessel::block_tridiagonal::status", job.factors() ? job.count : 0, FindStatus<T>{job});
}

}  // namespace tessel::detail::block_tridiagonal
