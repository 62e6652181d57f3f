// The radix sort's first two kernels: a test for keys out of order, and the up-front histogram of all digits.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/sort/radix_gpu/spread_probe.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::sort {

/// Zeroes the sort's counters, and has each team say whether it found two keys out of order. A thread stops at the
/// first that it finds, so on most input this reads next to nothing.
template <class Order>
struct FindDisorder {
  static constexpr int threads = tuning::count_threads;
  static constexpr int teams_per_sm = tuning::count_teams_per_sm;
  static constexpr int in_flight = 4;
  struct Scratch {
    u32 found;
  };

  Order order;
  Strided<const typename Order::Bits> keys;
  i64 n;
  u32* disorder;
  u64* counters;
  i64 counter_words;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (team.rank() == 0) {
      scratch.found = 0;
    }
    for (i64 i = team.launch_rank(); i < counter_words; i += team.launch_size()) {
      counters[i] = 0;
    }
    team.barrier();  // the flag is zero before it is set
    bool found = false;
    for (i64 first = i64{team.index()} * threads * in_flight + team.rank(); first < n - 1 && !found;
         first += team.launch_size() * in_flight) {
      TESSEL_UNROLL
      for (int j = 0; j < in_flight; ++j) {
        const i64 i = min(first + j * threads, n - 2);
        found |= order.ordinal(keys[i + 1]) < order.ordinal(keys[i]);
      }
    }
    if (found) {
      store_relaxed(&scratch.found, 1U);
    }
    team.barrier();  // the flag is final before it is read
    if (team.rank() == 0) {
      disorder[team.index()] = scratch.found;
    }
  }
};

/// Adds to totals[digit][bucket], for all digits, in one read of the keys. Sorted keys are not counted.
template <class Order>
struct DigitHistogram {
  using Key = typename Order::Bits;
  static constexpr int threads = tuning::count_threads;
  static constexpr int teams_per_sm = tuning::count_teams_per_sm;
  static constexpr int radix = tuning::radix;
  static constexpr int digits = sizeof(Key);
  static constexpr int banks = 32;

  /// Column c counts digit c % digits. The lanes of a warp use different columns at each step, so no keys can cause a
  /// bank conflict.
  struct Scratch {
    u32 counts[radix][banks];
  };

  Order order;
  Strided<const Key> keys;
  i64 n;
  u64* totals;
  const u32* disorder;
  int disorder_words;
  SpreadProbe probe;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (int i = 0; disorder[i] == 0;) {
      if (++i == disorder_words) {
        return;
      }
    }
    for (int i = team.rank(); i < radix * banks; i += threads) {
      scratch.counts[i / banks][i % banks] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    if constexpr (digits == 4 && Order::invertible) {
      if (probe.samples > 0) {
        probe.take(team, order, keys, n);
      }
    }
    const int own_column = team.lane() % banks;
    for_each_vectorised<tuning::count_loads_in_flight>(team, keys, n, [&](Key key) {
      TESSEL_UNROLL
      for (int step = 0; step < digits; ++step) {
        const int column = own_column ^ step;
        add_relaxed(&scratch.counts[order.bucket(key, column & (digits - 1))][column], 1U);
      }
    });
    team.barrier();  // the table is complete before it is summed

    for (int i = team.rank(); i < radix * digits; i += threads) {
      const int bucket = i / digits;
      const int digit = i % digits;
      u64 count = 0;
      for (int column = digit; column < banks; column += digits) {
        count += scratch.counts[bucket][(column + bucket * digits) % banks];  // rotated, to spread over the banks
      }
      if (count != 0) {
        add_relaxed(totals + digit * radix + bucket, count);
      }
    }
  }
};

}  // namespace tessel::detail::sort
