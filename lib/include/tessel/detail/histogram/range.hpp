// The least and the greatest finite sample. Kokkos's reductions keep their partial results where another host thread's
// launch on the instance would overwrite them, so these teams leave theirs in the workspace.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/histogram/sample_range.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/vector_load.hpp>
#include <vector>

namespace tessel::detail::histogram {

template <class Sample>
struct FindRange {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = SampleRange;

  Strided<const Sample> samples;
  i64 n;
  SampleRange* ranges;  // one for each team

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& of_team) const {
    if (team.rank() == 0) {
      of_team = {};
    }
    team.barrier();  // the team's range is empty before any thread widens it
    SampleRange own;
    for_each_vectorised<sizeof(Sample) < 4 ? 1 : 4>(team, samples, n, [&](Sample sample) { own.widen(sample); });
    own.merge_into(of_team);
    team.barrier();  // the team's range is complete before it is read
    if (team.rank() == 0) {
      ranges[team.index()] = of_team;
    }
  }
};

/// It waits.
template <class Exec, class Sample>
SampleRange find_range(Workspace<Exec>& workspace, Strided<const Sample> samples, i64 n) {
  std::vector<SampleRange> ranges;
  if constexpr (is_gpu<Exec>) {
    using Kernel = FindRange<Sample>;
    const Exec& exec = workspace.exec();
    const i64 teams =
        max<i64>(1, min<i64>(striding_teams<Kernel>(exec, n, Packet<Sample>::size), WorkspaceWords::most_zeroed / 2));
    ranges.resize(teams);
    launch_gpu(exec, "tessel::histogram::range", teams,
               Kernel{samples, n, reinterpret_cast<SampleRange*>(workspace.returned_words())});
    workspace.wait_for_returned(&ranges[0].ends[0], 2 * teams);
  } else {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, tuning::cpu::least_samples_per_team);
    ranges.resize(sharing);
    teams.run("tessel::histogram::range", sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      ranges[team] = range_on_cpu(samples.from(share.begin), share.size);
    });
    workspace.wait();
  }
  SampleRange whole;
  for (const SampleRange& range : ranges) {
    range.merge_into(whole);
  }
  return whole;
}

}  // namespace tessel::detail::histogram
