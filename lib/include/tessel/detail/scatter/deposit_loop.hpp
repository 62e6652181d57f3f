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
  using Scratch = TeamSums;

  Loop loop;
  Table table;
  i64 n;
  int iterations_per_team;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, TeamSums& sums) const {
    const i64 first = i64{team.index()} * iterations_per_team;
    const auto count = static_cast<int>(min<i64>(iterations_per_team, n - first));
    const bool started_caching = team.ballot(load_relaxed(&table.header->caches) != 0) != 0;
    bool caches = started_caching;
    if (team.rank() == 0) {
      sums.table = table;
      sums.scale = table.header->scale;
    }
    sums.cache.clear(team);
    team.barrier();  // scratch is ready before it is used
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k < count; k += threads) {
      u32 place = no_place;
      if (const i64 i = first + k + team.rank(); k + team.rank() < count) {
        GridOf grid_of(table, sums, caches);
        loop(i, grid_of);
        place = SumsAccess::adder(grid_of).finish();
      }
      caches = !lie_in_runs(team, place, !caches);
    }
    if (team.rank() == 0 && caches != started_caching) {
      store_relaxed(&table.header->caches, caches ? 1U : 0U);
    }
    team.barrier();  // the slots are complete before they are written back
    sums.cache.write_back(team, table.sums(0));
  }

  /// Lanes in runs would queue for a slot of the cache, and so should not be given one. If no lane has added anything,
  /// the answer is as `before`.
  template <class Team>
  TESSEL_FUNCTION static bool lie_in_runs(const Team& team, u32 place, bool before) {
    const auto adding = team.ballot(place != no_place);
    const auto followers = team.ballot(team.shuffle(place, max(team.lane() - 1, 0)) == place) & adding >> 1 << 1;
    return adding == 0 ? before : 8 * popcount(followers) > tuning::followers_in_eighths * popcount(adding);
  }
};

/// A multiple of `threads`. Where teams are few, they are enlarged so that none is left for a last, thin wave.
inline i64 iterations_per_team(i64 n, i64 elements, i64 sms, i64 teams_per_sm, i64 threads) {
  const i64 by_grid = min(n / max<i64>(elements, 1), tuning::most_iterations) * tuning::elements_per_team;
  const i64 wanted =
      std::clamp(min(by_grid, n / sms / tuning::least_teams_per_sm), tuning::least_iterations, tuning::most_iterations);
  const i64 resident = sms * teams_per_sm;
  const i64 waves = max<i64>(1, n / (wanted * resident));
  const i64 each = waves < tuning::many_waves ? ceil_div(n, waves * resident * threads) : wanted / threads;
  return std::clamp(each * threads, threads, tuning::most_iterations);
}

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
      const i64 each =
          iterations_per_team(n, table.size, device_of(workspace.exec()).sms, Kernel::teams_per_sm, Kernel::threads);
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
