// Calls step(i) for each index, on a wide or a narrow space. Unlike tile/map.hpp it is for steps that compute much and
// read nothing, so it makes one copy of their code.
#pragma once

#include <tessel/core/workspace.hpp>
#include <tessel/random/tuning.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

template <class Step>
struct WideEachIndex {
  static constexpr int threads = random_tuning::threads;
  static constexpr int teams_per_sm = random_tuning::roomy_teams;
  using Scratch = NoScratch;

  Step step;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    TESSEL_UNROLL_BY(1)
    for (i64 i = team.launch_rank(); i < n; i += team.launch_size()) {
      step(i);
    }
  }
};

/// A step makes about `draws` draws.
template <class Exec, class Step>
void each_index(Workspace<Exec>& workspace, const char* label, i64 n, [[maybe_unused]] i64 draws, const Step& step) {
  if constexpr (is_wide<Exec>) {
    const Exec& exec = workspace.exec();
    launch_wide(exec, label, striding_teams<WideEachIndex<Step>>(exec, n), WideEachIndex<Step>{step, n});
  } else if (n > 0) {
    const NarrowTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, ceil_div(random_tuning::narrow::least_draws_per_team, draws));
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      const Step own = step;
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        own(i);
      }
    });
  }
}

}  // namespace tessel::detail
