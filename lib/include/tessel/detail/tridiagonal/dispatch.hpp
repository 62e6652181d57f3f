// Runs the phases of a tridiagonal call on an execution space, and chooses among a GPU's kernels.
#pragma once

#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/backend/launch_roomy.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/tridiagonal/in_order_by_lanes.hpp>
#include <tessel/detail/tridiagonal/partitioned_in_team.hpp>
#include <tessel/detail/tridiagonal/phases.hpp>

namespace tessel::detail::tridiagonal {

/// How many lanes share an item that is eliminated in order: as many as keep all items resident.
template <class T>
int lanes_per_item(const Device& device, const TridiagonalJob<T>& job) {
  const i64 resident_warps = i64{device.sms} * tuning::relay_teams_per_sm * tuning::team_threads / device.lanes;
  const i64 widest = device.lanes / max<i64>(ceil_div(job.items(), resident_warps), 1);
  const int chunks = chunks_of<T>(job.n());
  return widest < 2 || chunks < 2 ? 1 : static_cast<int>(ceil_div(chunks, ceil_div(chunks, widest)));
}

/// The kernel for a few systems that have more links than the usual team has threads.
template <class Exec, class T>
struct LargeTeams {
  static constexpr int usual = tuning::most_joining_threads<T>;
  static constexpr bool is_roomy = is_built_with_room<Exec>(1, sizeof(LinkSlots<T, 2 * usual>));
  using Kernel = PartitionedInTeam<T, is_roomy ? 2 * usual : usual>;

  static int most_links(const Exec& exec) {
    const bool fits = !is_roomy || most_scratch_words(exec) * sizeof(u32) >= sizeof(typename Kernel::Scratch);
    return fits ? +Kernel::threads : +tuning::team_threads;
  }
};

/// The level from which PartitionedInTeam takes the job.
template <class Exec, class T>
typename PartitionedJob<T, true>::Level level_for_teams(const Exec& exec, const TridiagonalJob<T>& job) {
  auto level = PartitionedJob<T, true>::bottom(job.n());
  const i64 crowd = i64{device_of(exec).sms} * tuning::joining_teams_per_sm<T> * 3 / 2;
  if (level.links <= LargeTeams<Exec, T>::most_links(exec) &&
      job.items() * ceil_div(level.links, tuning::most_joining_threads<T>) <= crowd / 2) {
    return level;
  }
  while (level.links > tuning::team_threads ||
         (level.links > tuning::most_links_in_a_crowd<T>(level.span == 1, job.items_interleave()) &&
          job.items() > crowd * (tuning::team_threads / level.links))) {
    level = level.above();
  }
  return level;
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
    const auto bottom = all.bottom(job.n());
    const auto top = level_for_teams(exec_, job);
    const bool at_once = top.span == 1;
    if (job.status.data != nullptr && (job.sides() > 1 || !at_once)) {
      by_threads("tessel::tridiagonal::status", job.count, ClearStatus<T>{job});
    }
    if (!at_once) {
      by_threads("tessel::tridiagonal::parts", job.items() * bottom.links, EliminateParts<T, false, true>{all});
      join_upwards(*this, all, bottom, top.links);
    }
    in_teams(all, top);
    if (!at_once && job.b.cols > 0) {
      find_pairs_downwards(*this, all, bottom, top);
      by_threads("tessel::tridiagonal::unknowns", job.items() * bottom.links, EliminateParts<T, true, true>{all});
    }
  }

 private:
  void in_teams(const PartitionedJob<T, true>& all, const typename PartitionedJob<T, true>::Level& level) const {
    const char* const label = "tessel::tridiagonal::partitioned";
    if (level.links <= tuning::team_threads) {
      const PartitionedInTeam<T> kernel{all, level, tuning::team_threads / level.links};
      launch_gpu(exec_, label, kernel.teams(), kernel);
      return;
    }
    using Large = LargeTeams<Exec, T>;
    const i64 per_sm = ceil_div(all.job.items(), device_of(exec_).sms);
    const typename Large::Kernel kernel{all, level,
                                        static_cast<int>(min<i64>(Large::Kernel::threads / level.links, per_sm))};
    if constexpr (Large::is_roomy) {
      launch_roomy(exec_, label, kernel.teams(), kernel);
    } else {
      launch_gpu(exec_, label, kernel.teams(), kernel);
    }
  }

  template <class Step>
  void by_threads(const char* label, i64 count, const Step& step) const {
    gpu_for_each<lu::tuning::ItemLoop<tuning::teams_per_sm<T>>>(exec_, label, count, step);
  }

  template <class Step>
  void in_order(const char* label, const Step& step) const {
    const Device device = device_of(exec_);
    using ByTeams = ByLanes<T, Step, TeamCrews<T>>;
    const auto in_warps = static_cast<int>(ceil_div(chunks_of<T>(step.job.n()), device.lanes) * device.lanes);
    const i64 per_team = ceil_div(max<i64>(step.job.items(), 1), resident_teams<ByTeams>(exec_));
    if (in_warps > device.lanes && per_team * in_warps <= ByTeams::threads) {
      const auto width = static_cast<int>(ByTeams::threads / per_team / device.lanes * device.lanes);
      launch_gpu(exec_, label, ceil_div(step.job.items(), ByTeams::threads / width), ByTeams{step, width});
    } else if (const int width = lanes_per_item(device, step.job); width > 1) {
      const int items_per_team = tuning::team_threads / device.lanes * (device.lanes / width);
      launch_gpu(exec_, label, ceil_div(step.job.items(), items_per_team), ByLanes<T, Step, WarpCrews>{step, width});
    } else {
      gpu_for_each<lu::tuning::ItemLoop<tuning::in_order_teams_per_sm>>(exec_, label, step.job.items(), step);
    }
  }

  const Exec& exec_;
};

template <class Exec, class T>
bool needs_workspace([[maybe_unused]] const Exec& exec, const TridiagonalCall<T>& call) {
  if constexpr (is_gpu<Exec>) {
    return call.job.partitioned() ? level_for_teams(exec, call.job).span > 1 : call.factors.entries.data == nullptr;
  } else {
    return call.job.partitioned();
  }
}

/// Gives the call its workspace, if it needs one, and runs it.
template <class Exec, class T>
void run_call(Workspace<Exec>& workspace, TridiagonalCall<T> call) {
  const TridiagonalJob<T>& job = call.job;
  if (needs_workspace(workspace.exec(), call)) {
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
