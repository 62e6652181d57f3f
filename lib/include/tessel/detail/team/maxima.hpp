// A reduction by maximum of a few unsigned words over the indices [0, n), on a GPU or a CPU. A maximum does not depend
// on its order. Kokkos's own reductions keep partial results where another host thread's launch would overwrite them.
//
// step(i, maxima) raises any of the words of `maxima`, which start as zeros.
#pragma once

#include <array>
#include <tessel/detail/team/argmax.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/last_team.hpp>

namespace tessel::detail {

template <int Words, class Step>
struct FindMaxima {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;

  struct Scratch {
    u64 maxima[Words];
    bool is_last;
  };

  Step step;
  i64 n;
  /// The maxima, and then the teams that have finished. The last of those leaves them as zeros again.
  u64* zeroed;
  u64* returned;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int own_word = team.rank();
    if (own_word < Words) {
      scratch.maxima[own_word] = 0;
    }
    u64 own[Words] = {};
    for_each_in_launch(team, n, [&](i64 i) { step(i, own); });
    team.barrier();  // the team's maxima are zero before they are raised
    TESSEL_UNROLL
    for (int word = 0; word < Words; ++word) {
      const u64 of_warp = warp_argmax<64>(team, Candidate<u64>{own[word], 0}).magnitude;
      if (team.lane() == 0) {
        max_relaxed(scratch.maxima + word, of_warp);
      }
    }
    team.barrier();  // they are complete before they are read
    if (own_word < Words) {
      max_relaxed(zeroed + own_word, scratch.maxima[own_word]);
    }
    if (is_last_team(team, zeroed + Words, scratch.is_last) && own_word <= Words) {
      returned[own_word] = exchange_relaxed(zeroed + own_word, u64{0});
    }
  }
};

/// A CPU thread's indices. A step with a quicker way overloads this.
template <class Step, int Words>
__attribute__((always_inline)) inline void take_share(const Step step, const Share& share, u64 (&maxima)[Words]) {
  for (i64 i = share.begin; i < share.begin + share.size; ++i) {
    step(i, maxima);
  }
}

/// It waits. `cpu_grain` is as in for_each_index.
template <int Words, class Exec, class Step>
std::array<u64, Words> find_maxima(Workspace<Exec>& workspace, const char* label, i64 n, const Step& step,
                                   [[maybe_unused]] i64 cpu_grain) {
  std::array<u64, Words> maxima{};
  if constexpr (is_gpu<Exec>) {
    using Kernel = FindMaxima<Words, Step>;
    const Exec& exec = workspace.exec();
    workspace.with_zeroed_words([&](auto* zeroed) {
      launch_gpu(exec, label, max<i64>(1, striding_teams<Kernel>(exec, n)),
                 Kernel{step, n, zeroed, workspace.returned_words()});
    });
    workspace.wait_for_returned(maxima.data(), Words);
  } else {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, cpu_grain);
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      u64 own[Words] = {};
      take_share(step, Share(n, team, sharing), own);
      for (int word = 0; word < Words; ++word) {
        max_relaxed(&maxima[word], own[word]);
      }
    });
    workspace.wait();
  }
  return maxima;
}

}  // namespace tessel::detail
