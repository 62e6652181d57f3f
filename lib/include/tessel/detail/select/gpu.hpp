// Tournaments with replacement on a GPU: a thread for each. It carries indices, and copies no individual.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/select/tournament.hpp>
#include <tessel/detail/select/tuning.hpp>

namespace tessel::detail::select {

template <class Comparator>
struct GpuSelect {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm =
      Comparator::by_number ? tuning::teams_per_sm : tuning::teams_per_sm_with_comparator;
  static constexpr int staged = Comparator::by_number ? tuning::staged_bytes / sizeof(typename Comparator::Score) : 1;
  struct Scratch {
    typename Comparator::Score fitness[staged];
  };

  SelectJob<Comparator> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, [[maybe_unused]] Scratch& scratch) const {
    Comparator comparator = job.comparator;
    if constexpr (Comparator::by_number) {
      if (job.rule.population <= staged) {
        for (int i = team.rank(); i < job.rule.population; i += threads) {
          scratch.fitness[i] = comparator.fitness[i];
        }
        team.barrier();  // the population is staged before any of it is drawn
        comparator.fitness = {scratch.fitness};
      }
    }
    for (i64 i = team.launch_rank(); i < job.count; i += team.launch_size()) {
      job.winners.set(i, winner_with_replacement(job.rule, comparator, i));
    }
  }
};

template <class Exec, class Comparator>
void gpu_select(const Exec& exec, const SelectJob<Comparator>& job) {
  using Kernel = GpuSelect<Comparator>;
  launch_gpu(exec, "tessel::select::tournament", striding_teams<Kernel>(exec, job.count), Kernel{job});
}

}  // namespace tessel::detail::select
