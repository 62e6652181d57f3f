// Chooses the GPU's kernels for a band by its widths: a thread for each narrow system, a group of lanes for a middling
// one, and the blocked LU for the rest.
#pragma once

#include <tessel/detail/banded/gpu/blocked_lu.hpp>
#include <tessel/detail/banded/gpu/blocked_sweep.hpp>
#include <tessel/detail/banded/gpu/group_factor.hpp>
#include <tessel/detail/banded/gpu/group_sweeps.hpp>
#include <tessel/detail/banded/gpu/lower_transposed.hpp>
#include <tessel/detail/banded/gpu/staged_pass.hpp>
#include <tessel/detail/banded/narrow_factor.hpp>
#include <tessel/detail/banded/narrow_sweeps.hpp>
#include <tessel/detail/lu/from_factors.hpp>

namespace tessel::detail::banded {

inline i64 teams_of_groups(i64 items, int size) { return ceil_div(items, group_team_threads / size); }

/// L if it is `Lower`, and otherwise U or its transpose.
template <bool Lower, class Exec, class T>
void launch_sweep(const Exec& exec, const Sweep<T>& sweep) {
  const char* const label = "tessel::banded::substitute";
  const int lanes = Lower ? sweep.width : sweep.width / 2 + sweep.width % 2;
  if (lanes <= tuning::narrow_width) {
    launch_staged<T>(exec, label, std::conditional_t<Lower, NarrowLower<T>, NarrowUpper<T>>{{sweep}});
  } else if (lanes <= tuning::widest_group<T>) {
    with_group_of<T>(lanes, [&](auto size) {
      launch_gpu(exec, label, teams_of_groups(sweep.items(), size), GroupSweep<T, decltype(size)::value, Lower>{sweep});
    });
  } else {
    launch_gpu(exec, label, sweep.items(), BlockedSweep<T, Lower>{sweep});
  }
}

template <class Exec, class T>
void launch_lower_transposed(const Exec& exec, const Sweep<T>& sweep, WaitingUnknown<T>* lists) {
  const char* const label = "tessel::banded::substitute";
  if (sweep.width <= tuning::narrow_width) {
    launch_staged<T>(exec, label, NarrowLowerTransposed<T>{{sweep}});
  } else if (sweep.width <= tuning::short_block && sweep.items() >= tuning::many_sides) {
    launch_gpu(exec, label, teams_of_groups(sweep.items(), tuning::short_block),
               LowerTransposed<T, tuning::short_block>{sweep, lists});
  } else {
    launch_gpu(exec, label, teams_of_groups(sweep.items(), tuning::panel<T>),
               LowerTransposed<T, tuning::panel<T>>{sweep, lists});
  }
}

/// If `conjugated`, so is b before and after.
template <class Exec, class T>
void gpu_banded_substitute(Workspace<Exec>& workspace, const lu::SubstituteJob<T>& job, bool conjugated) {
  const Exec& exec = workspace.exec();
  if (!job.transposed) {
    launch_sweep<true>(exec, lower_sweep(job));
    launch_sweep<false>(exec, upper_sweep(job));
    return;
  }
  const Sweep<T> lower = lower_sweep(job);
  const i64 waiting = lower.width > tuning::narrow_width ? lower.items() * lower.width : 0;
  auto* const lists = static_cast<WaitingUnknown<T>*>(workspace.acquire(waiting * sizeof(WaitingUnknown<T>)));
  const auto conjugate_b = [&] {
    if constexpr (!is_real<T>) {
      for_each_index(workspace, "tessel::lu::conjugate", conjugated ? lower.items() * job.b.rows : 0,
                     lu::Conjugate<T>{job.count, job.b, job.error_flag});
    }
  };
  conjugate_b();
  launch_sweep<false>(exec, upper_sweep(job));
  launch_lower_transposed(exec, lower, lists);
  conjugate_b();
}

/// Factors, and solves for b if that has columns.
template <class Exec, class T>
void gpu_banded_factor_and_solve(Workspace<Exec>& workspace, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  const Exec& exec = workspace.exec();
  const char* const label = "tessel::banded::factor";
  const bool narrow = max(job.band.lower, job.band.upper) <= tuning::narrow_width;
  const bool takes_side = narrow && b.cols == 1;
  const int lanes = max(job.band.lower, (job.band.lower + job.band.upper + 1) / 2);
  if (narrow) {
    launch_staged<T>(exec, label, NarrowFactor<T>{job, takes_side ? b : Matrices<T>{}});
  } else if (lanes <= tuning::widest_group<T>) {
    with_group_of<T>(lanes, [&](auto size) {
      launch_gpu(exec, label, teams_of_groups(job.count, size), GroupFactor<T, decltype(size)::value>{job});
    });
  } else {
    gpu_blocked_factor(workspace, job);
  }
  if (b.cols > 0) {
    const lu::SubstituteJob<T> solve = substitution_within_band(job, b);
    if (!takes_side) {
      launch_sweep<true>(exec, lower_sweep(solve));
    }
    launch_sweep<false>(exec, upper_sweep(solve));
  }
}

}  // namespace tessel::detail::banded
