// The last step of a Onesweep pass: writes a tile that is sorted in scratch to the output, a warp for each bin's run.
#pragma once

#include <cstdint>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/sort/tuning.hpp>

namespace tessel::detail::sort {

/// Where each bin's keys lie in a sorted tile of `Tile` keys, which is staged in `Slices` parts. Lives in scratch.
template <int Tile, int Slices>
class RunTable {
  static constexpr int radix = tuning::radix;
  static constexpr int slice_size = Tile / Slices;

 public:
  /// One thread calls this, a barrier before any record().
  TESSEL_FUNCTION void clear() { team_run_count_ = 0; }

  /// Thread `bin` gives its run. Positions from `valid` on are padding.
  TESSEL_FUNCTION void record(int bin, int begin, int count, int valid) {
    const Run run{static_cast<u16>(begin), static_cast<u16>(min(count, valid - begin))};
    bool for_team = count > tuning::long_run;
    TESSEL_UNROLL
    for (int slice = 1; slice < Slices; ++slice) {
      if (begin <= slice * slice_size && slice * slice_size < begin + count) {
        first_bin_[slice] = bin;
        for_team = true;  // so that no warp's run needs clipping to a slice
      }
    }
    warp_runs_[bin] = for_team ? Run{0, 0} : run;
    if (for_team) {
      team_runs_[add_relaxed(&team_run_count_, 1U)] = {run, bin};
    }
  }

  /// Copies the staged slice out. Bin b's run goes to targets[b], with its elements `stride` apart.
  template <class Team, class T>
  TESSEL_FUNCTION void write(const Team& team, int slice, const T* staged, T* const* targets, i64 stride) const {
    const int low = slice * slice_size;
    const int first = slice == 0 ? 0 : first_bin_[slice];
    const int last = slice == Slices - 1 ? radix - 1 : first_bin_[slice + 1];
    const int turns = Slices == 1 ? radix / team.warps() : (last - first - team.warp() + team.warps()) / team.warps();
    if (stride == 1) {
      TESSEL_UNROLL_BY(tuning::runs_in_flight)
      for (int turn = 0; turn < turns; ++turn) {
        const int bin = first + team.warp() + turn * team.warps();
        const Run run = warp_runs_[bin];
        copy_aligned(staged, run.begin - low, run.count, targets[bin], team.lane(), team.lanes());
      }
    } else {
      TESSEL_UNROLL_BY(1)
      for (int bin = first + team.warp(); bin <= last; bin += team.warps()) {
        const Run run = warp_runs_[bin];
        copy_strided(staged, run.begin - low, run.count, Strided<T>{targets[bin], stride}, team.lane(), team.lanes());
      }
    }
    TESSEL_UNROLL_BY(1)
    for (u32 i = 0; i < team_run_count_; ++i) {
      const Run run = team_runs_[i].run;
      const int begin = max<int>(run.begin, low);
      const int count = min(run.begin + run.count, low + slice_size) - begin;
      if (count <= 0) {
        continue;
      }
      const Strided<T> target = Strided<T>{targets[team_runs_[i].bin], stride}.from(begin - run.begin);
      if (stride == 1) {
        copy_aligned(staged, begin - low, count, target.data, team.rank(), Team::threads);
      } else {
        copy_strided(staged, begin - low, count, target, team.rank(), Team::threads);
      }
    }
  }

 private:
  struct alignas(4) Run {
    u16 begin;
    u16 count;
  };
  struct TeamRun {
    Run run;
    int bin;
  };

  /// `width` threads copy staged[begin, begin + count). They start at the output line that holds the first element, so
  /// each store covers whole sectors except at the two ends. Most runs take two steps, whose loads are both issued
  /// before a store.
  template <class T>
  TESSEL_FUNCTION static void copy_aligned(const T* staged, int begin, int count, T* to, int rank, int width) {
    constexpr int eager_steps = 2;
    constexpr u32 line = min<u32>(128 / sizeof(T), min_lanes);  // elements
    const int own =
        rank - static_cast<int>(static_cast<u32>(reinterpret_cast<std::uintptr_t>(to)) / u32{sizeof(T)} % line);
    const auto inside = [&](int step) {
      return step == 0 ? static_cast<u32>(own) < static_cast<u32>(count) : count - own > step * width;
    };
    T* own_target = to + own;
    optimisation_barrier(own_target);  // or each store works out its whole address
    T loaded[eager_steps];
    TESSEL_UNROLL
    for (int step = 0; step < eager_steps; ++step) {
      if (inside(step)) {
        loaded[step] = staged[begin + own + step * width];
      } else if (!TESSEL_DEVICE_PASS) {
        loaded[step] = T{};  // never read, but a host compiler cannot tell, and warns
      }
    }
    TESSEL_UNROLL
    for (int step = 0; step < eager_steps; ++step) {
      if (inside(step)) {
        store_and_keep(own_target + step * width, loaded[step]);
      }
    }
    TESSEL_UNROLL_BY(1)
    for (int step = eager_steps; count - own > step * width; ++step) {
      store_and_keep(own_target + step * width, staged[begin + own + step * width]);
    }
  }

  template <class T>
  TESSEL_FUNCTION static void copy_strided(const T* staged, int begin, int count, Strided<T> to, int rank, int width) {
    TESSEL_UNROLL_BY(1)
    for (int i = rank; i < count; i += width) {
      to[i] = staged[begin + i];
    }
  }

  Run warp_runs_[radix];
  TeamRun team_runs_[Tile / tuning::long_run + Slices];
  u32 team_run_count_;
  int first_bin_[Slices + 1];
};

}  // namespace tessel::detail::sort
