// Hands a checked dense call to the GPU's or the CPU's kernels.
#pragma once

#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/lu/gpu/condition.hpp>
#include <tessel/detail/lu/gpu/solve.hpp>

namespace tessel::detail::lu {

/// Factors, and solves for b if that has columns.
template <class Exec, class T>
void run_factor_and_solve(Workspace<Exec>& workspace, const FactorJob<T>& job, const Matrices<T>& b = {}) {
  if (job.count == 0 || job.steps() == 0) {
    for_each_index(workspace, "tessel::lu::status", job.count, Zero<int>{job.status});
  } else if constexpr (is_gpu<Exec>) {
    gpu_factor_and_solve(workspace, job, b);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_factor_and_solve(teams, job, b);
  }
}

/// Allocates what run_substitute will need, so that b may be changed before it with no risk of a failure between.
template <class Exec, class T>
void prepare_substitute([[maybe_unused]] Workspace<Exec>& workspace, [[maybe_unused]] const SubstituteJob<T>& job) {
  if constexpr (is_gpu<Exec>) {
    workspace.acquire(sizeof(u64) * substitute_words(job));
  } else if constexpr (!is_real<T>) {
    const int nothing_yet = 1;
    SubstituteJob<T> rehearsal = job;
    rehearsal.error_flag = &nothing_yet;
    CpuTeamsOn<Exec> teams(workspace);
    cpu_substitute(teams, rehearsal);
  }
}

template <class Exec, class T>
void run_substitute(Workspace<Exec>& workspace, const SubstituteJob<T>& job) {
  if (job.count == 0 || job.b.rows == 0 || job.b.cols == 0) {
    return;
  }
  if constexpr (is_gpu<Exec>) {
    gpu_substitute(workspace.exec(), job, static_cast<u64*>(workspace.acquire(sizeof(u64) * substitute_words(job))));
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_substitute(teams, job);
  }
}

/// If the job's results are null, the one result is left in the workspace. Returns where the first is.
template <class Exec, class T>
const RealOf<T>* run_condition(Workspace<Exec>& workspace, ConditionJob<T> job) {
  if (job.count == 0) {
    return nullptr;
  }
  if constexpr (is_gpu<Exec>) {
    return gpu_condition(workspace, job);
  } else {
    if (job.results.data == nullptr) {
      job.results.data = static_cast<RealOf<T>*>(workspace.acquire(sizeof(RealOf<T>)));
    }
    CpuTeamsOn<Exec> teams(workspace);
    cpu_condition(teams, job);
    return job.results.data;
  }
}

/// Waits for a number that queued work leaves in the space's memory.
template <class Exec, class Real>
Real wait_for(Workspace<Exec>& workspace, const Real* result) {
  Real value = 0;
  Kokkos::deep_copy(workspace.exec(), Kokkos::View<Real, Kokkos::HostSpace>(&value),
                    Kokkos::View<const Real, Kokkos::Device<Exec, typename Exec::memory_space>>(result));
  workspace.wait();
  return value;
}

}  // namespace tessel::detail::lu
