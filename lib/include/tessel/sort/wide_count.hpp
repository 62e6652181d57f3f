// The wide sort's first two kernels: count every digit of every key, then turn the counts into starting positions.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/sort/tuning.hpp>
#include <tessel/tile/atomics.hpp>
#include <tessel/tile/scan.hpp>
#include <tessel/tile/sweep.hpp>

namespace tessel::detail {

/// Adds to totals[place][bucket], for all places, in one read of the keys.
template <class Order>
struct CountDigits {
  using Key = typename Order::Bits;
  static constexpr int threads = sort_tuning::count_threads;
  static constexpr int teams_per_core = sort_tuning::count_teams_per_core;
  static constexpr int radix = sort_tuning::radix;
  static constexpr int places = sizeof(Key);
  static constexpr int banks = 32;

  /// Column c counts place c % places. The lanes of a warp use different columns at each step, so no keys can make two
  /// of them meet in a bank.
  struct Scratch {
    u32 counts[radix][banks];
  };

  Order order;
  Strided<const Key> keys;
  i64 n;
  u64* totals;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (int i = team.rank(); i < radix * banks; i += threads) {
      scratch.counts[i / banks][i % banks] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    const int own_column = team.lane() % banks;
    sweep<sort_tuning::count_loads_in_flight>(team, keys, n, [&](Key key) {
      TESSEL_UNROLL
      for (int step = 0; step < places; ++step) {
        const int column = own_column ^ step;
        add_relaxed(&scratch.counts[order.bucket(key, column & (places - 1))][column], 1U);
      }
    });
    team.barrier();  // the table is complete before it is summed

    for (int i = team.rank(); i < radix * places; i += threads) {
      const int bucket = i / places;
      const int place = i % places;
      u64 count = 0;
      for (int column = place; column < banks; column += places) {
        count += scratch.counts[bucket][(column + bucket * places) % banks];  // rotated, to spread over the banks
      }
      if (count != 0) {
        add_relaxed(totals + place * radix + bucket, count);
      }
    }
  }
};

/// Team p replaces totals[p][bucket] by starts[p][digit]: how many keys have a smaller digit at place p.
template <class Order>
struct FindStarts {
  static constexpr int threads = sort_tuning::radix;
  static constexpr int teams_per_core = 1;
  using Scratch = ScanScratch<u64, threads>;

  Order order;
  u64* totals;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    u64* const row = totals + team.index() * threads;
    const u64 count = row[team.rank() ^ order.bucket_flip(team.index())];
    const u64 start = team_exclusive_sum(team, count, scratch);  // its barrier puts the reads before the writes
    row[team.rank()] = start;
  }
};

}  // namespace tessel::detail
