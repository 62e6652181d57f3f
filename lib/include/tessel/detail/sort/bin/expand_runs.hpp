// Turns sorted runs into the order of the rows, and the offsets of the cells.
#pragma once

#include <tessel/detail/sort/bin/runs.hpp>

namespace tessel::detail::sort {

/// A warp takes consecutive runs, a lane each at a time. An empty run after the last ends the cells.
struct ExpandRuns {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  using Chain = TileChain<u32, true>;

  struct Scratch {
    Chain::Scratch chain;
    ScanScratch<u32, threads> scan;
  };

  RunOrder order;
  Rows<u32, u32> runs;
  u32 cells;
  /// Runs for each thread.
  int rounds;
  Chain chain;
  const RunPlan* plan;
  AnyIntegers offsets;
  u32* rows;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 count = plan->runs;
    if (i64{team.index()} * threads * rounds > count || plan->bad != 0) {
      return;
    }
    const i64 tile = chain.take_ticket(team, scratch.chain);
    const i64 first = (tile * team.warps() + team.warp()) * team.lanes() * rounds + team.lane();
    u32 own_rows = 0;
    TESSEL_UNROLL_BY(4)
    for (int round = 0; round < rounds; ++round) {
      const i64 run = first + round * team.lanes();
      own_rows += run < count ? order.length_of(runs.keys.data[run]) : 0;
    }
    u32 place = team.shuffle(team_exclusive_sum(team, own_rows, scratch.scan), 0);
    u32 tile_rows = 0;
    if (team.rank() == 0) {
      for (int warp = 0; warp < team.warps(); ++warp) {
        tile_rows += scratch.scan.warp_total[warp];
      }
      chain.publish(tile, tile_rows);
    }
    place += chain.prefix(team, scratch.chain, tile, 0, tile_rows, Plus());
    for (int round = 0; round < rounds && first - team.lane() + round * team.lanes() <= count; ++round) {
      place += expand(team, first + round * team.lanes(), count, place);
    }
  }

  /// Returns how many rows the warp's runs have.
  template <class Team>
  TESSEL_FUNCTION u32 expand(const Team& team, i64 run, i64 count, u32 place) const {
    const u32 key = run < count ? runs.keys.data[run] : 0;
    const u32 first_row = run < count ? runs.values.data[run] : 0;
    const u32 after_previous = run > 0 && run <= count ? order.bin_of(runs.keys.data[run - 1]) + 1 : 0;
    const u32 after_own = run < count ? order.bin_of(key) + 1 : run == count ? cells + 1 : 0;
    const u32 length = run < count ? order.length_of(key) : 0;
    const u32 end = warp_inclusive_sum(team, length);
    fill_offsets(team, after_previous, after_own, place + end - length);

    const u32 total = team.shuffle(end, team.lanes() - 1);
    for (u32 j = team.lane(); j - team.lane() < total; j += team.lanes()) {
      int owner = 0;
      TESSEL_UNROLL
      for (int step = team.lanes() / 2; step > 0; step /= 2) {
        owner += team.shuffle(end, owner + step - 1) <= j ? step : 0;
      }
      const u32 row = team.shuffle(first_row - (end - length), owner) + j;
      if (j < total) {
        rows[place + j] = row;
      }
    }
    return total;
  }

  /// The cells from `begin` to `end` start at `place`.
  template <class Team>
  TESSEL_FUNCTION void fill_offsets(const Team& team, u32 begin, u32 end, u32 place) const {
    const bool is_long = end - begin > tuning::lane_gap;
    for (u32 cell = begin; !is_long && cell < end; ++cell) {
      offsets.set(cell, place);
    }
    for (auto gaps = team.ballot(is_long); gaps != 0; gaps &= gaps - 1) {
      const int lane = trailing_zeros(gaps);
      const u32 gap_end = team.shuffle(end, lane);
      const u32 gap_place = team.shuffle(place, lane);
      for (i64 cell = i64{team.shuffle(begin, lane)} + team.lane(); cell < gap_end; cell += team.lanes()) {
        offsets.set(cell, gap_place);
      }
    }
  }
};

}  // namespace tessel::detail::sort
