// Tournament selection, wide and narrow. Both carry indices only: no individual is copied.
#pragma once

#include <tessel/random/tournament.hpp>
#include <tessel/random/tuning.hpp>
#include <tessel/tile/launch_wide.hpp>
#include <tessel/tile/narrow_teams.hpp>

namespace tessel::detail {

/// A thread for each tournament.
template <class Fitness, class Index>
struct WideSelect {
  static constexpr int threads = select_tuning::threads;
  static constexpr int teams_per_core = select_tuning::teams_per_core;
  static constexpr int staged = select_tuning::staged_bytes / sizeof(Fitness);
  struct Scratch {
    Fitness fitness[staged];
  };

  SelectJob<Fitness, Index> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    Strided<const Fitness> fitness = job.fitness;
    if (job.rule.population <= staged) {
      for (int i = team.rank(); i < job.rule.population; i += threads) {
        scratch.fitness[i] = fitness[i];
      }
      team.barrier();  // the population is staged before any of it is drawn
      fitness = {scratch.fitness};
    }
    for (i64 i = team.launch_rank(); i < job.count; i += team.launch_size()) {
      job.winners[i] = static_cast<Index>(winner(fitness, i));
    }
  }

  TESSEL_FUNCTION i64 winner(Strided<const Fitness> fitness, i64 i) const {
    const TournamentRule& rule = job.rule;
    const int size = rule.is_greedy(i) ? rule.size : 1;
    Leader<Fitness> leader{};
    for (int pair = 0; pair <= (size - 1) / 2; ++pair) {
      const auto draws = rule.draw_pair(i, pair);
      const bool both = 2 * pair + 1 < size;
      const Fitness first = fitness[draws.first];
      const Fitness second = both ? fitness[draws.second] : first;  // a tie changes nothing
      if (pair == 0) {
        leader = {draws.first, first};
      }
      leader.meet(rule, draws.first, first);
      leader.meet(rule, draws.second, second);
    }
    return leader.index;
  }
};

template <class Exec, class Fitness, class Index>
void wide_select(const Exec& exec, const SelectJob<Fitness, Index>& job) {
  using Kernel = WideSelect<Fitness, Index>;
  launch_wide(exec, "tessel::select::tournament", striding_teams<Kernel>(exec, job.count), Kernel{job});
}

/// A batch of tournaments in a team's scratch, which advance a pair of draws at a time.
template <class Fitness>
struct TournamentBatch {
  TournamentRule::Pair draws[select_tuning::narrow::batch];
  Leader<Fitness> leaders[select_tuning::narrow::batch];
  i64 first_draws[select_tuning::narrow::batch];

  template <class Index>
  void run(const SelectJob<Fitness, Index>& job, i64 first, int count) {
    const TournamentRule rule = job.rule;
    const Strided<const Fitness> fitness = job.fitness;
    const int size = rule.greediness > 0 ? rule.size : 1;
    for (int pair = 0; pair <= (size - 1) / 2; ++pair) {
      for (int i = 0; i < count; ++i) {
        draws[i] = rule.draw_pair(first + i, pair);
        __builtin_prefetch(&fitness[draws[i].first]);
        __builtin_prefetch(&fitness[draws[i].second]);
      }
      for (int i = 0; i < count; ++i) {
        if (pair == 0) {
          first_draws[i] = draws[i].first;
          leaders[i] = {draws[i].first, fitness[draws[i].first]};
        } else {
          leaders[i].meet(rule, draws[i].first, fitness[draws[i].first]);
        }
        if (2 * pair + 1 < size) {
          leaders[i].meet(rule, draws[i].second, fitness[draws[i].second]);
        }
      }
    }
    for (int i = 0; i < count; ++i) {
      job.winners[first + i] = static_cast<Index>(rule.is_greedy(first + i) ? leaders[i].index : first_draws[i]);
    }
  }
};

template <class Fitness, class Index>
void narrow_select(const NarrowTeams& teams, const SelectJob<Fitness, Index>& job) {
  using Batch = TournamentBatch<Fitness>;
  constexpr int batch = select_tuning::narrow::batch;
  const int sharing = teams.teams_for(job.count, select_tuning::narrow::least_winners_per_team);
  teams.run("tessel::select::tournament", sharing, sizeof(Batch), [&](int team, void* scratch) {
    const Share share(job.count, team, sharing);
    for (i64 done = 0; done < share.size; done += batch) {
      static_cast<Batch*>(scratch)->run(job, share.begin + done,
                                        static_cast<int>(smaller<i64>(batch, share.size - done)));
    }
  });
}

}  // namespace tessel::detail
