// Chooses the GPU's kernels for a band by its widths: a thread for each narrow system, a group of lanes for a middling
// one, or a team if they are few, and blocks for the rest.
#pragma once

#include <tessel/detail/banded/gpu/blocked_lu.hpp>
#include <tessel/detail/banded/gpu/blocked_sweep.hpp>
#include <tessel/detail/banded/gpu/group_factor.hpp>
#include <tessel/detail/banded/gpu/group_sweeps.hpp>
#include <tessel/detail/banded/gpu/lower_transposed.hpp>
#include <tessel/detail/banded/gpu/narrow.hpp>
#include <tessel/detail/banded/gpu/team_factor.hpp>
#include <tessel/detail/lu/from_factors.hpp>

namespace tessel::detail::banded {

inline i64 teams_of_groups(i64 items, int size) { return ceil_div(items, group_team_threads / size); }

/// L if it is `Lower`, and otherwise U or its transpose.
template <bool Lower, class Exec, class T>
void launch_sweep(const Exec& exec, const char* label, const Sweep<T>& sweep) {
  const int lanes = Lower ? sweep.width : sweep.width / 2 + sweep.width % 2;
  if (lanes <= tuning::widest_group<T>) {
    with_group_of<T>(lanes, [&](auto size) {
      launch_gpu(exec, label, teams_of_groups(sweep.items(), size), GroupSweep<T, decltype(size)::value, Lower>{sweep});
    });
  } else {
    launch_gpu(exec, label, sweep.items(), BlockedSweep<T, Lower>{sweep});
  }
}

template <class Exec, class T>
void launch_lower_transposed(const Exec& exec, const char* label, const Sweep<T>& sweep, WaitingUnknown<T>* lists) {
  if (sweep.width <= 3 * tuning::short_block && sweep.items() >= tuning::many_sides) {
    launch_gpu(exec, label, teams_of_groups(sweep.items(), tuning::short_block), GroupLowerTransposed<T>{sweep, lists});
  } else {
    launch_gpu(exec, label, sweep.items(), TeamLowerTransposed<T>{sweep, lists});
  }
}

/// Only a transposed solve needs `lists`.
template <class Exec, class T>
void launch_sweeps(const Exec& exec, const lu::SubstituteJob<T>& job, SweepChoice choice,
                   WaitingUnknown<T>* lists = nullptr) {
  const char* const label = "tessel::banded::substitute";
  if (is_narrow(job.band)) {
    launch_narrow_sweeps(exec, label, job, choice);
    return;
  }
  if (choice.lower) {
    launch_sweep<true>(exec, label, lower_sweep(job));
  }
  launch_sweep<false>(exec, label, upper_sweep(job));
  if (choice.lower_transposed) {
    launch_lower_transposed(exec, label, lower_sweep(job), lists);
  }
}

/// If `conjugated`, so is b before and after.
template <class Exec, class T>
void gpu_banded_substitute(Workspace<Exec>& workspace, const lu::SubstituteJob<T>& job, bool conjugated) {
  const i64 items = job.count * job.b.cols;
  const i64 waiting = job.transposed && !is_narrow(job.band) ? items * job.band.lower : 0;
  auto* const lists = static_cast<WaitingUnknown<T>*>(workspace.acquire(waiting * sizeof(WaitingUnknown<T>)));
  const auto conjugate_b = [&] {
    if constexpr (!is_real<T>) {
      for_each_index(workspace, "tessel::lu::conjugate", conjugated ? items * job.b.rows : 0,
                     lu::Conjugate<T>{job.count, job.b, job.error_flag});
    }
  };
  conjugate_b();
  launch_sweeps(workspace.exec(), job, {!job.transposed, job.transposed}, lists);
  conjugate_b();
}

/// Factors, and solves for b if that has columns.
template <class Exec, class T>
void gpu_banded_factor_and_solve(Workspace<Exec>& workspace, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  const Exec& exec = workspace.exec();
  const char* const label = "tessel::banded::factor";
  const bool takes_side = is_narrow(job.band) && b.cols == 1;
  const int lanes = max(job.band.lower, (job.band.lower + job.band.upper + 1) / 2);
  if (is_narrow(job.band)) {
    launch_narrow_factor(exec, label, NarrowFactor<T>{job, takes_side ? b : Matrices<T>{}});
  } else if (lanes <= tuning::widest_group<T> && job.count <= device_of(exec).sms) {
    launch_gpu(exec, label, job.count, TeamFactor<T>{job});
  } else if (lanes <= tuning::widest_group<T>) {
    with_group_of<T>(lanes, [&](auto size) {
      launch_gpu(exec, label, teams_of_groups(job.count, size), GroupFactor<T, decltype(size)::value>{job});
    });
  } else {
    gpu_blocked_factor(workspace, job);
  }
  if (b.cols > 0) {
    launch_sweeps(exec, substitution_within_band(job, b), {!takes_side, false});
  }
}

}  // namespace tessel::detail::banded
