// Banded systems on a GPU: a thread for each if they have few diagonals or are many, and otherwise a team.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/banded/unblocked.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::banded {

template <class T>
struct FactorBand {
  lu::FactorJob<T> job;

  template <class Group>
  TESSEL_FUNCTION void operator()(const Group& team, i64 system) const {
    const int status = eliminate_band(team, job.a[system], job.pivots[system].column(0), job.pivoting, job.band);
    team.each(1, [&](int /*only*/) { job.status[system] = status; });
  }
};

/// An item is one right-hand side of one system.
template <class T>
struct SubstituteBand {
  lu::SubstituteJob<T> job;

  template <class Group>
  TESSEL_FUNCTION void operator()(const Group& team, i64 item) const {
    const i64 system = item % job.count;
    if (!job.failed()) {
      substitute_band(team, job.a[system], job.pivots[system].column(0),
                      job.b[system].block(0, static_cast<int>(item / job.count), job.b.rows, 1), job.band);
    }
  }
};

template <class Work>
struct BandedItems {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  using Scratch = TeamArgmax<u64, threads>;

  Work work;
  i64 items;
  bool single_thread;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (!single_thread) {
      work(GpuTeamGroup<Team>{team, scratch}, team.index());
    } else if (team.launch_rank() < items) {
      work(SingleThread(), team.launch_rank());
    }
  }
};

template <class Exec, class Work>
void launch_banded(const Exec& exec, const char* label, const Work& work, i64 items, i64 work_of_a_step) {
  const bool single_thread =
      work_of_a_step <= i64{tuning::band_work_for_one_thread} * (items >= tuning::many_systems ? 16 : 1);
  launch_gpu(exec, label, single_thread ? ceil_div(items, BandedItems<Work>::threads) : items,
             BandedItems<Work>{work, items, single_thread});
}

template <class Exec, class T>
void gpu_banded_factor(const Exec& exec, const lu::FactorJob<T>& job) {
  launch_banded(exec, "tessel::banded::factor", FactorBand<T>{job}, job.count,
                i64{job.band.lower} * (job.band.lower + job.band.upper));
}

template <class Exec, class T>
void gpu_banded_substitute(const Exec& exec, const lu::SubstituteJob<T>& job) {
  launch_banded(exec, "tessel::banded::substitute", SubstituteBand<T>{job}, job.count * job.b.cols,
                job.band.lower + job.band.upper);
}

}  // namespace tessel::detail::banded
