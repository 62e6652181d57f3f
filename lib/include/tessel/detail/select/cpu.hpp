// Tournaments with replacement on a CPU. It carries indices, and copies no individual.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/select/draw_batch.hpp>

namespace tessel::detail::select {

/// Tournaments in a team's scratch, which advance together, a pair of draws at a time.
template <class Comparator>
class TournamentBatch {
 public:
  void run(const SelectJob<Comparator>& job, i64 begin, int count) {
    const TournamentRule rule = job.rule;
    const Comparator comparator = job.comparator;
    const Strided<const char> bytes{reinterpret_cast<const char*>(comparator.fitness.data),
                                    comparator.fitness.stride * static_cast<i64>(sizeof(*comparator.fitness.data))};
    const int size = rule.greediness > 0 ? rule.size : 1;
    for (int pair = 0; pair <= (size - 1) / 2; ++pair) {
      DrawBatch& draws = pair == 0 ? opening_ : later_;
      draw_batch(rule, begin, count, pair, bytes, draws);
      if (pair == 0) {
        for (int i = 0; i < count; ++i) {
          leaders_[i] = draws.first[i];
          leading_scores_[i] = comparator.score(draws.first[i]);
        }
      } else {
        meet_all(comparator, draws.first, count);
      }
      if (2 * pair + 1 < size) {
        meet_all(comparator, draws.second, count);
      }
    }
    for (int i = 0; i < count && rule.greediness < 1; ++i) {
      leaders_[i] = rule.is_greedy(begin + i) ? leaders_[i] : opening_.first[i];
    }
    const AnyIntegers winners = job.winners;
    for (int i = 0; i < count; ++i) {
      winners.set(begin + i, leaders_[i]);
    }
  }

 private:
  using Score = typename Comparator::Score;

  /// The scattered reads have a loop of their own, so that the compiler can vectorise the comparisons.
  void meet_all(const Comparator& comparator, const i64* challengers, int count) {
    for (int i = 0; i < count; ++i) {
      scores_[i] = comparator.score(challengers[i]);
    }
    for (int i = 0; i < count; ++i) {
      Leader<Comparator> leader{leaders_[i], leading_scores_[i]};
      leader.meet(comparator, {challengers[i], scores_[i]});
      leaders_[i] = leader.index;
      leading_scores_[i] = leader.score;
    }
  }

  DrawBatch opening_;
  DrawBatch later_;
  i64 leaders_[DrawBatch::room];
  Score leading_scores_[DrawBatch::room];
  Score scores_[DrawBatch::room];
};

template <class Comparator>
void cpu_select(const CpuTeams& teams, const SelectJob<Comparator>& job) {
  using Batch = TournamentBatch<Comparator>;
  const i64 least_per_team = tuning::cpu::grain(job.rule.size);
  const int sharing = teams.teams_for(job.count, least_per_team);
  teams.run("tessel::select::tournament", sharing, sizeof(Batch), [&](int team, void* scratch) {
    const Share share(job.count, team, sharing);
    for (i64 done = 0; done < share.size; done += DrawBatch::room) {
      static_cast<Batch*>(scratch)->run(job, share.begin + done,
                                        static_cast<int>(min<i64>(DrawBatch::room, share.size - done)));
    }
  });
}

}  // namespace tessel::detail::select
