// Runs the phases of a tridiagonal call on an execution space, with a launch for each.
#pragma once

#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/tridiagonal/phases.hpp>

namespace tessel::detail::tridiagonal {

template <class Exec, class T>
struct GpuPhases {
  static constexpr bool interleaves = true;
  const Exec& exec;

  template <class Step>
  void operator()(const char* label, i64 count, const Step& step) const {
    gpu_for_each<lu::tuning::ItemLoop<tuning::teams_per_sm<T>>>(exec, label, count, step);
  }
};

/// Gives the call its workspace, unless it has stored factors to use, and runs it.
template <class Exec, class T>
void run_call(Workspace<Exec>& workspace, TridiagonalCall<T> call) {
  const TridiagonalJob<T>& job = call.job;
  if (call.factors.entries.data == nullptr || is_partitioned(job.n(), job.periodic)) {
    call.workspace = static_cast<T*>(
        workspace.acquire(job.items() * tridiagonal_workspace_of_item<T>(job.n(), job.periodic) * sizeof(T)));
  }
  if constexpr (is_gpu<Exec>) {
    call(GpuPhases<Exec, T>{workspace.exec()});
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_tridiagonal(teams, call);
  }
}

}  // namespace tessel::detail::tridiagonal
