// The call parallel_deposit of tessel/scatter.hpp. A team takes consecutive iterations: on a GPU with a cache of sums
// in its scratch, and on a CPU with one access for them all.
#pragma once

#include <algorithm>
#include <string>
#include <tessel/detail/scatter/calls.hpp>
#include <tessel/detail/team/loops.hpp>

namespace tessel::detail::scatter {

/// Reaches into a ScatterSums.
struct SumsAccess {
  template <class Sums>
  static const Table& table(const Sums& sums) {
    return sums.table_;
  }
  template <class Sums>
  static const auto& copies(const Sums& sums) {
    return sums.copies_;
  }
  template <class GridOf>
  TESSEL_FUNCTION static auto& adder(GridOf& grid_of) {
    return grid_of.adder_;
  }
};

template <class GridOf, class Loop>
struct DepositOnGpu {
  static constexpr int threads = 512;
  static constexpr int teams_per_sm = 2;
  using Scratch = TeamCache;

  Loop loop;
  Table table;
  i64 n;
  int iterations_per_team;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, TeamCache& cache) const {
    const Scale scale = table.header->scale;
    const i64 first = i64{team.index()} * iterations_per_team;
    const auto count = static_cast<int>(min<i64>(iterations_per_team, n - first));
    const bool started_caching = team.ballot(load_relaxed(&table.header->caches) != 0) != 0;
    bool caches = started_caching;
    cache.clear(team);
    team.barrier();  // the slots are empty before they are claimed
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k < count; k += threads) {
      if (const i64 i = first + k + team.rank(); k + team.rank() < count) {
        caches = caches ? iterate<true>(i, scale, cache) : iterate<false>(i, scale, cache);
      }
      caches = 2 * popcount(team.ballot(caches)) > team.lanes();
    }
    if (team.rank() == 0 && caches != started_caching) {
      store_relaxed(&table.header->caches, caches ? 1U : 0U);
    }
    team.barrier();  // the slots are complete before they are written back
    cache.write_back(team, table.sums(0));
  }

  /// Returns whether the next should use the cache. With the choice a constant, a user's loops are short enough to be
  /// unrolled.
  template <bool Caches>
  TESSEL_FUNCTION bool iterate(i64 i, const Scale& scale, TeamCache& cache) const {
    constexpr bool caches = Caches;
    GridOf grid_of(table, scale, cache, caches);
    loop(i, grid_of);
    return !SumsAccess::adder(grid_of).in_runs();
  }
};

/// With all inlined, the count of pending weights stays in a register. Unless it is aligned, its speed moves by a tenth
/// with where the linker puts it.
template <class GridOf, class Loop, class Token>
__attribute__((flatten, noinline, aligned(64))) void deposit_on_cpu(const Loop& loop, const Share& share,
                                                                    const Table& table, const Token& token) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store can alias a copy
  const Loop own = loop;
  const int copy = token.acquire();
  {
    Pending pending;
    GridOf grid_of(table, copy, pending);
    const auto make_room = [&] { SumsAccess::adder(grid_of).make_room(tuning::cpu::usual_weights); };
    own.run_after(make_room, share.begin, share.begin + share.size, grid_of);
  }
  token.release(copy);
}

template <class On, class Range, class Body, class Sums>
void deposit_loop(On& on, const std::string& label, const Range& range, const Body& body, const Sums& sums) {
  using Exec = SpaceOf<On>;
  using GridOf = typename Sums::Accumulator;
  constexpr bool spaces_agree = std::is_same_v<Exec, typename Sums::execution_space>;
  constexpr bool body_fits = Loops<Range>::template takes<Body, GridOf>;
  static_assert(spaces_agree, "tessel::parallel_deposit: the sums are for another execution space");
  static_assert(Loops<Range>::is_range,
                "tessel::parallel_deposit: range must be a count, a RangePolicy or an MDRangePolicy");
  static_assert(body_fits, "tessel::parallel_deposit: the body must take the indices, and the sums' Accumulator&");
  if constexpr (spaces_agree && Loops<Range>::is_range && body_fits) {
    const auto loop = Loops<Range>::loop("parallel_deposit", range, body);
    const Table& table = SumsAccess::table(sums);
    const i64 n = loop.count();
    auto&& workspace = workspace_for<Exec>(on, "parallel_deposit", table);
    if constexpr (is_gpu<Exec>) {
      using Kernel = DepositOnGpu<GridOf, std::decay_t<decltype(loop)>>;
      const i64 by_grid = min(n / max<i64>(table.size, 1), tuning::most_iterations) * tuning::elements_per_team;
      const i64 per_sm = n / device_of(workspace.exec()).sms;
      const i64 least = std::clamp<i64>(per_sm / Kernel::teams_per_sm, Kernel::threads, tuning::least_iterations);
      const i64 each = std::clamp(min(by_grid, per_sm / tuning::least_teams_per_sm), least, tuning::most_iterations) /
                       Kernel::threads * Kernel::threads;
      launch_gpu(workspace.exec(), label.c_str(), ceil_div(n, each), Kernel{loop, table, n, static_cast<int>(each)});
    } else {
      const CpuTeamsOn<Exec> teams(workspace);
      const int sharing = teams.teams_for(n, 1);
      teams.run(label.c_str(), sharing, 0, [&](int team, void* /*scratch*/) {
        deposit_on_cpu<GridOf>(loop, Share(n, team, sharing), table, SumsAccess::copies(sums));
      });
    }
  }
}

}  // namespace tessel::detail::scatter
