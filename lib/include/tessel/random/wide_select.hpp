// Tournaments with replacement on a wide space: a thread for each. It carries indices, and copies no individual.
#pragma once

#include <tessel/random/tournament.hpp>
#include <tessel/random/tuning.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

template <class Judge>
struct WideSelect {
  static constexpr int threads = random_tuning::threads;
  static constexpr int teams_per_sm = Judge::by_number ? random_tuning::teams_per_sm : random_tuning::roomy_teams;
  static constexpr int staged = Judge::by_number ? random_tuning::staged_bytes / sizeof(typename Judge::Score) : 1;
  struct Scratch {
    typename Judge::Score fitness[staged];
  };

  SelectJob<Judge> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, [[maybe_unused]] Scratch& scratch) const {
    Judge judge = job.judge;
    if constexpr (Judge::by_number) {
      if (job.rule.population <= staged) {
        for (int i = team.rank(); i < job.rule.population; i += threads) {
          scratch.fitness[i] = judge.fitness[i];
        }
        team.barrier();  // the population is staged before any of it is drawn
        judge.fitness = {scratch.fitness};
      }
    }
    for (i64 i = team.launch_rank(); i < job.count; i += team.launch_size()) {
      job.winners.set(i, winner_with_replacement(job.rule, judge, i));
    }
  }
};

template <class Exec, class Judge>
void wide_select(const Exec& exec, const SelectJob<Judge>& job) {
  using Kernel = WideSelect<Judge>;
  launch_wide(exec, "tessel::select::tournament", striding_teams<Kernel>(exec, job.count), Kernel{job});
}

}  // namespace tessel::detail
