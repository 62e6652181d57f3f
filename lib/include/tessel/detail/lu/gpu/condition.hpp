// lu_condition on a GPU. The systems of a batch go through the estimator's rounds together: a thread advances each
// one's estimator, and lu_solve's kernels then solve with all of them. The host does not wait to learn when they have
// finished. It queues every round, and the solves of a round that no system needs return at once.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/condition_estimator.hpp>
#include <tessel/detail/lu/gpu/solve.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::lu {

/// Marks each round as idle, and makes pivots that swap no rows.
struct StartRounds {
  int rounds;
  int* idle;
  int* pivots;

  TESSEL_FUNCTION void operator()(i64 i) const {
    if (const auto place = static_cast<int>(i); place < rounds) {
      idle[place] = 1;
    } else {
      pivots[place - rounds] = place - rounds;
    }
  }
};

template <class T>
struct AdvanceEstimators {
  ConditionJob<T> job;
  ConditionEstimator<T>* estimators;
  Matrices<T> x;
  int* idle;
  int round;

  TESSEL_FUNCTION void operator()(i64 system) const {
    ConditionEstimator<T> estimator =
        round == 0 ? ConditionEstimator<T>(x.rows, job.norm_of(system), job.is_singular(system)) : estimators[system];
    if (estimator.advance(x[system].column(0))) {
      if (load_relaxed(idle + round) != 0) {
        store_relaxed(idle + round, 0);
      }
    } else {
      job.results[system] = estimator.reciprocal_condition();
      for (int i = 0; i < x.rows && round == 0; ++i) {
        x[system](i, 0) = T{};  // it is solved with the others all the same
      }
    }
    estimators[system] = estimator;
  }
};

/// If the job's results are null, the one result is left in the workspace. Returns where the first is.
template <class Exec, class T>
const RealOf<T>* gpu_condition(Workspace<Exec>& workspace, ConditionJob<T> job) {
  using Estimator = ConditionEstimator<T>;
  const int n = job.a.rows;
  const int solves = n > 0 ? Estimator::most_solves : 0;
  BlockLayout layout;
  const auto estimators = layout.add<Estimator>(job.count);
  const auto vectors = layout.add<T>(job.count * n);
  const auto pivots = layout.add<int>(n);
  const auto idle = layout.add<int>(solves);
  const auto result = layout.add<RealOf<T>>(1);
  const auto words = layout.add<u64>(substitute_words(SubstituteJob<T>{job.count, job.a, {}, {{nullptr, n, 1}}}));
  void* const block = workspace.acquire(layout.bytes());
  job.results.data = job.results.data != nullptr ? job.results.data : result.in(block);

  const Matrices<T> x{{vectors.in(block), n, 1, 1, n}, n};
  const Matrices<const int> no_swaps{{pivots.in(block), n, 1, 1, n}, 0};
  for_each_index(workspace, "tessel::lu::rounds", solves + n, StartRounds{solves, idle.in(block), pivots.in(block)});
  for (int round = 0; round <= solves; ++round) {
    gpu_for_each<tuning::ItemLoop<>>(workspace.exec(), "tessel::lu::condition", job.count,
                                     AdvanceEstimators<T>{job, estimators.in(block), x, idle.in(block), round});
    if (round < solves) {
      const bool transposed = Estimator::is_transposed(round);
      const Matrices<const T> a = transposed ? job.a.transposed() : job.a;
      gpu_substitute(workspace.exec(),
                     SubstituteJob<T>{job.count, a, no_swaps, x, {}, idle.in(block) + round, transposed},
                     words.in(block));
    }
  }
  return job.results.data;
}

}  // namespace tessel::detail::lu
