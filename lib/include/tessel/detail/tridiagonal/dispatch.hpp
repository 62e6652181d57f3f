// Runs the phases of a tridiagonal call on an execution space, and chooses among a GPU's kernels.
#pragma once

#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/tridiagonal/in_order_by_lanes.hpp>
#include <tessel/detail/tridiagonal/partitioned_in_team.hpp>
#include <tessel/detail/tridiagonal/phases.hpp>

namespace tessel::detail::tridiagonal {

/// How many lanes share an item that is eliminated in order: as many as keep all items resident.
template <class T>
int lanes_per_item(const Device& device, const TridiagonalJob<T>& job) {
  const i64 resident_warps = i64{device.sms} * tuning::teams_per_sm<T> * tuning::team_threads / device.lanes;
  i64 widest = device.lanes / max<i64>(ceil_div(job.items(), resident_warps), 1);
  if (const char* e = getenv("TRI_W"))
    widest = atoi(e);  // TUNE
  const int chunks = chunks_of<T>(job.n());
  return widest < 2 || chunks < 2 ? 1 : static_cast<int>(ceil_div(chunks, ceil_div(chunks, widest)));
}

/// Whether PartitionedInTeam takes the job.
template <class T>
bool suits_teams(const TridiagonalJob<T>& job) {
  if (const char* e = getenv("TRI_NOTEAM"))
    return false;  // TUNE
  return job.partitioned() && job.n() <= tuning::team_threads * tuning::part_rows;
}

template <class Exec, class T>
class GpuPhases {
 public:
  static constexpr bool interleaves = true;

  explicit GpuPhases(const Exec& exec) : exec_(exec) {}

  template <class Step>
  void operator()(const char* label, i64 count, const Step& step) const {
    by_threads(label, count, step);
  }
  void operator()(const char* label, i64 /*count*/, const SolveInOrder<T>& step) const { in_order(label, step); }
  void operator()(const char* label, i64 /*count*/, const FactorInOrder<T>& step) const { in_order(label, step); }
  void operator()(const char* label, i64 /*count*/, const SolveWithFactors<T>& step) const { in_order(label, step); }

  void partitioned(const PartitionedJob<T, true>& all) const {
    const TridiagonalJob<T>& job = all.job;
    if (job.status.data != nullptr && (job.sides() > 1 || !suits_teams(job))) {
      by_threads("tessel::tridiagonal::status", job.count, ClearStatus<T>{job});
    }
    if (suits_teams(job)) {
      const PartitionedInTeam<T> kernel{job, all.bottom(job.n()).links};
      launch_gpu(exec_, "tessel::tridiagonal::partitioned", ceil_div(job.items(), kernel.items_per_team()), kernel);
    } else {
      run_partitioned(*this, all);
    }
  }

 private:
  template <class Step>
  void by_threads(const char* label, i64 count, const Step& step) const {
    gpu_for_each<lu::tuning::ItemLoop<tuning::teams_per_sm<T>>>(exec_, label, count, step);
  }

  template <class Step>
  void in_order(const char* label, const Step& step) const {
    const Device device = device_of(exec_);
    if (const int width = lanes_per_item(device, step.job); width > 1) {
      const int items_per_team = tuning::team_threads / device.lanes * (device.lanes / width);
      launch_gpu(exec_, label, ceil_div(step.job.items(), items_per_team), ByLanes<T, Step>{step, width});
    } else {
      by_threads(label, step.job.items(), step);
    }
  }

  const Exec& exec_;
};

/// Gives the call its workspace, if it needs one, and runs it.
template <class Exec, class T>
void run_call(Workspace<Exec>& workspace, TridiagonalCall<T> call) {
  const TridiagonalJob<T>& job = call.job;
  if (job.partitioned() ? !(is_gpu<Exec> && suits_teams(job)) : is_gpu<Exec> && call.factors.entries.data == nullptr) {
    call.workspace = static_cast<T*>(
        workspace.acquire(job.items() * tridiagonal_workspace_of_item<T>(job.n(), job.options) * sizeof(T)));
  }
  if constexpr (is_gpu<Exec>) {
    call(GpuPhases<Exec, T>(workspace.exec()));
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_tridiagonal(teams, call);
  }
}

}  // namespace tessel::detail::tridiagonal
