// The least and the greatest finite sample. Kokkos's reductions keep their partial results where another host thread's
// launch on the instance would overwrite them, so this one ends in atomics.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/histogram/sample_range.hpp>
#include <tessel/histogram/tuning.hpp>
#include <tessel/tile/copy.hpp>
#include <tessel/tile/map.hpp>
#include <tessel/tile/sweep.hpp>

namespace tessel::detail {

template <class Sample>
struct FindRange {
  static constexpr int threads = histogram_tuning::threads;
  static constexpr int teams_per_sm = histogram_tuning::teams_per_sm;
  using Scratch = SampleRange;

  Strided<const Sample> samples;
  i64 n;
  SampleRange* range;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& of_team) const {
    if (team.rank() == 0) {
      of_team = {};
    }
    team.barrier();  // the team's range is empty before any thread widens it
    SampleRange own;
    sweep<sizeof(Sample) < 4 ? 1 : 4>(team, samples, n, [&](Sample sample) { own.widen(sample); });
    own.merge_into(of_team);
    team.barrier();  // the team's range is complete before it is read
    if (team.rank() == 0) {
      of_team.merge_into(*range);
    }
  }
};

/// It waits.
template <class Exec, class Sample>
SampleRange find_range(Workspace<Exec>& workspace, Strided<const Sample> samples, i64 n) {
  SampleRange range;
  if constexpr (is_wide<Exec>) {
    using Kernel = FindRange<Sample>;
    const Exec& exec = workspace.exec();
    auto* const shared = static_cast<SampleRange*>(workspace.acquire(sizeof range));
    wide_zero(exec, "tessel::histogram::clear_range", Strided<u64>{shared->ends}, 2);
    launch_wide(exec, "tessel::histogram::range",
                striding_teams<Kernel>(exec, n, histogram_tuning::least_samples_per_thread),
                Kernel{samples, n, shared});
    Kokkos::deep_copy(exec, Kokkos::View<u64*, Kokkos::HostSpace>(&range.ends[0], 2),
                      Kokkos::View<const u64*, typename Exec::memory_space>(&shared->ends[0], 2));
  } else {
    const NarrowTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, histogram_tuning::narrow::least_samples_per_team);
    teams.run("tessel::histogram::range", sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      SampleRange own;
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        own.widen(samples[i]);
      }
      own.merge_into(range);
    });
  }
  workspace.wait();
  return range;
}

}  // namespace tessel::detail
