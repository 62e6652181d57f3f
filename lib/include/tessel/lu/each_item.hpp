// Gives each item of a step to one thread. Unlike those of map_indices, an item is a loop, and may need many registers.
#pragma once

#include <tessel/lu/tuning.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

template <class Step, int TeamsPerSm>
struct ThreadForEach {
  static constexpr int threads = lu_tuning::item_threads;
  static constexpr int teams_per_sm = TeamsPerSm;
  using Scratch = NoScratch;

  Step step;
  i64 count;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (team.launch_rank() < count) {
      step(team.launch_rank());
    }
  }
};

template <int TeamsPerSm = lu_tuning::item_teams_per_sm, class Exec, class Step>
void launch_each_item(const Exec& exec, const char* label, i64 count, const Step& step) {
  launch_wide(exec, label, ceil_div(count, lu_tuning::item_threads), ThreadForEach<Step, TeamsPerSm>{step, count});
}

/// Calls step(i) for each i in [0, count), on any space. An item costs about `work` multiplications.
template <class Exec, class Step>
void for_each_item(Workspace<Exec>& workspace, const char* label, i64 count, [[maybe_unused]] i64 work,
                   const Step& step) {
  if constexpr (is_wide<Exec>) {
    launch_each_item(workspace.exec(), label, count, step);
  } else if (count > 0) {
    const NarrowTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(count, ceil_div(lu_tuning::narrow::work_in_a_share, larger<i64>(work, 1)));
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(count, team, sharing);
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        step(i);
      }
    });
  }
}

}  // namespace tessel::detail
