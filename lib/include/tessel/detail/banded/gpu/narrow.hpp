// The kernels for narrow bands. They stage their passes, unless the systems are many and lie side by side.
#pragma once

#include <tessel/detail/banded/gpu/staged_pass.hpp>
#include <tessel/detail/banded/narrow_factor.hpp>
#include <tessel/detail/banded/narrow_sweeps.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::banded {

template <class T>
struct FactorNarrow {
  static constexpr int threads = Tiling<T>::threads;
  static constexpr int teams_per_sm = sizeof(T) <= 8 ? 4 : 3;
  using Tile = StepTile<T, NarrowFactor<T>::outputs>;
  struct Scratch {
    Tile tiles[2];
  };

  NarrowFactor<T> pass;
  Tiling<T> tiling;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (i64 first = i64{team.index()} * tiling.systems; first < tiling.items; first += tiling.teams * tiling.systems) {
      StagedPass<T, NarrowFactor<T>, Tile>{pass, tiling, scratch.tiles, first}.run(team);
    }
  }
};

/// Which sweeps come before and after that with U.
struct SweepChoice {
  bool lower;
  bool lower_transposed;
};

/// A team takes its sides through one sweep after the other, so that the second finds some of them in the cache.
template <class T>
struct SweepNarrow {
  static constexpr int threads = Tiling<T>::threads;
  static constexpr int teams_per_sm = 4;
  using Tile = StepTile<T, NarrowUpper<T>::inputs>;
  struct Scratch {
    Tile tiles[2];
  };

  NarrowLower<T> lower;
  NarrowUpper<T> upper;
  NarrowLowerTransposed<T> lower_transposed;
  SweepChoice choice;
  Tiling<T> tiling;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (upper.sweep.failed()) {
      return;
    }
    for (i64 first = i64{team.index()} * tiling.systems; first < tiling.items; first += tiling.teams * tiling.systems) {
      take_if(choice.lower, lower, team, scratch, first);
      take_if(true, upper, team, scratch, first);
      take_if(choice.lower_transposed, lower_transposed, team, scratch, first);
    }
  }

 private:
  template <class Pass, class Team>
  TESSEL_FUNCTION void take_if(bool wanted, const Pass& pass, const Team& team, Scratch& scratch, i64 first) const {
    if (wanted) {
      StagedPass<T, Pass, Tile>{pass, tiling, scratch.tiles, first}.run(team);
      team.barrier();  // the sides are stored before the next sweep loads them
    }
  }
};

template <class T>
struct FactorUnstaged {
  NarrowFactor<T> pass;

  TESSEL_FUNCTION void operator()(i64 system) const { take_pass<tuning::factor_steps_ahead>(pass, system); }
};

template <class T>
struct SweepUnstaged {
  SweepNarrow<T> sweeps;

  TESSEL_FUNCTION void operator()(i64 item) const {
    if (sweeps.upper.sweep.failed()) {
      return;
    }
    if (sweeps.choice.lower) {
      take_pass<tuning::sweep_steps_ahead>(sweeps.lower, item);
    }
    take_pass<tuning::sweep_steps_ahead>(sweeps.upper, item);
    if (sweeps.choice.lower_transposed) {
      take_pass<tuning::sweep_steps_ahead>(sweeps.lower_transposed, item);
    }
  }
};

template <class T>
using UnstagedLoop = LoopShape<64, sizeof(T) <= 8 ? 8 : 4, false>;

template <class Exec, class T>
bool suits_unstaged(const Exec& exec, const Tiling<T>& tiling) {
  return tiling.interleaved && tiling.items >= i64{device_of(exec).sms} * tuning::least_unstaged_per_sm;
}

template <class Exec, class T>
void launch_narrow_factor(const Exec& exec, const char* label, const NarrowFactor<T>& pass) {
  const Tiling<T> tiling(pass.job.count, pass.job.pivots.interleaved(), resident_teams<FactorNarrow<T>>(exec));
  if (suits_unstaged(exec, tiling) && pass.job.a.interleaved()) {
    gpu_for_each<UnstagedLoop<T>>(exec, label, tiling.items, FactorUnstaged<T>{pass});
  } else {
    launch_gpu(exec, label, tiling.teams, FactorNarrow<T>{pass, tiling});
  }
}

template <class Exec, class T>
void launch_narrow_sweeps(const Exec& exec, const char* label, const lu::SubstituteJob<T>& job, SweepChoice choice) {
  const Sweep<T> lower = lower_sweep(job);
  const Tiling<T> tiling(lower.items(), job.b.stride < job.b.row_stride, resident_teams<SweepNarrow<T>>(exec));
  const SweepNarrow<T> sweeps{{{lower}}, {{upper_sweep(job)}}, {{lower}}, choice, tiling};
  if (suits_unstaged(exec, tiling) && job.a.interleaved()) {
    gpu_for_each<UnstagedLoop<T>>(exec, label, tiling.items, SweepUnstaged<T>{sweeps});
  } else {
    launch_gpu(exec, label, tiling.teams, sweeps);
  }
}

}  // namespace tessel::detail::banded
