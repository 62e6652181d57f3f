// Decides on the device which passes the wide radix sort needs.
#pragma once

#include <tessel/sort/sampling.hpp>
#include <tessel/sort/tile_sort.hpp>
#include <tessel/sort/wide_pass.hpp>
#include <tessel/tile/scan.hpp>

namespace tessel::detail {

template <class Key, class Value>
struct RadixPlan {
  Route<Key, Value> routes[sizeof(Key)];
  int passes;
  /// The side on which the passes leave the rows.
  int side;
  /// The passes ignore this many low bits of the ordinals. If any, `stretches` are then sorted to settle the ties.
  int tie_bits;
  u32 stretches;
  /// How many of those have a long run of ties, and are left for a merge sort.
  u32 hard_stretches;
};

/// What the kernels of one radix sort share.
template <class Order, class Value>
struct RadixJob {
  using Key = typename Order::Bits;
  /// Narrower keys have too few digits for leaving some out to pay.
  static constexpr bool may_leave_ties = sizeof(Key) == 8;
  static constexpr int stretch_rows = TileSort<Order, Value>::capacity - sort_tuning::tie_slack;

  Order order;
  i64 n;
  Rows<Key, Value> input;
  Sides<Key, Value> sides;
  bool argsort;
  RadixPlan<Key, Value>* plan;
};

/// Team p turns totals[p][bucket] into starts[p][digit]: how many keys have a smaller digit at place p. One more team
/// makes the plan.
template <class Order, class Value>
struct PlanPasses {
  using Key = typename Order::Bits;
  using Job = RadixJob<Order, Value>;
  using Sample = TileSort<Order, NoValue, Tags::none>;
  static constexpr int threads = sort_tuning::radix;
  static constexpr int teams_per_sm = 1;
  static constexpr int places = sizeof(Key);
  static constexpr float certain = 1 << 30;
  static_assert(Sample::threads == threads);

  struct Scratch {
    std::conditional_t<Job::may_leave_ties, typename Sample::Scratch, NoScratch> sample;
    ScanScratch<u64, threads> scan;
    u32 varies[places];
    u32 tie_chance[places];  // that two keys agree at a place, out of `certain`
    u32 tied_pairs[places];  // of the sample, by the lowest place that is compared
  };

  Job job;
  const u64* totals;
  u64* starts;
  bool tries_ties;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (const int place = team.index(); place < places) {
      const u64 count = totals[place * threads + (team.rank() ^ job.order.bucket_flip(place))];
      starts[place * threads + team.rank()] = team_exclusive_sum(team, count, scratch.scan);
      return;
    }
    u32 sorted_places = find_varying(team, scratch);
    int tie_bits = 0;
    if constexpr (Job::may_leave_ties) {
      if (tries_ties && count_ones(sorted_places) > 2) {
        count_tied_pairs(team, scratch);
        const int lowest = lowest_place_needed(scratch, sorted_places);
        sorted_places = sorted_places >> lowest << lowest;
        tie_bits = 8 * lowest;
      }
    }
    if (team.rank() == 0) {
      write_plan(sorted_places, tie_bits);
    }
  }

  /// A bit for each place at which keys differ.
  template <class Team>
  TESSEL_FUNCTION u32 find_varying(const Team& team, Scratch& scratch) const {
    if (team.rank() < places) {
      scratch.varies[team.rank()] = scratch.tie_chance[team.rank()] = scratch.tied_pairs[team.rank()] = 0;
    }
    team.barrier();  // the flags are zero before they are set
    TESSEL_UNROLL
    for (int place = 0; place < places; ++place) {
      const u64 count = totals[place * threads + team.rank()];
      if (count != 0 && count != static_cast<u64>(job.n)) {
        store_relaxed(&scratch.varies[place], 1U);
      }
      if constexpr (Job::may_leave_ties) {
        const float share = static_cast<float>(count) / static_cast<float>(job.n);
        add_relaxed(&scratch.tie_chance[place], static_cast<u32>(share * share * certain));
      }
    }
    team.barrier();  // all flags are set before they are read
    u32 varying = 0;
    for (int place = 0; place < places; ++place) {
      varying |= scratch.varies[place] << place;
    }
    return varying;
  }

  /// Keys d apart in the sorted sample stand for d pairs, for each power of two d.
  template <class Team>
  TESSEL_FUNCTION void count_tied_pairs(const Team& team, Scratch& scratch) const {
    Sample::sort(team, scratch.sample, job.order, Sample::capacity,
                 [&](int i) { return job.input.keys[drawn_position(i, job.n)]; });
    u32 pairs[places] = {};
    for (int i = team.rank(); i < Sample::capacity; i += threads) {
      for (int distance = 1; i + distance < Sample::capacity; distance *= 2) {
        const Key differing = scratch.sample.keys[i] ^ scratch.sample.keys[i + distance];
        TESSEL_UNROLL
        for (int place = 1; place < places; ++place) {
          pairs[place] += differing >> (8 * place) == 0 ? distance : 0;
        }
      }
    }
    TESSEL_UNROLL
    for (int place = 1; place < places; ++place) {
      add_relaxed(&scratch.tied_pairs[place], pairs[place]);
    }
    team.barrier();  // the counts are complete
  }

  /// The counts say how many ties a key has if its digits are independent. The sample is coarser, but assumes nothing.
  /// Settling ties costs more than one pass, so it must save two.
  TESSEL_FUNCTION int lowest_place_needed(const Scratch& scratch, u32 varying) const {
    const i64 allowed = i64{sort_tuning::max_sampled_ties} * Sample::capacity * Sample::capacity / 2 / job.n;
    auto ties = static_cast<float>(job.n);
    for (int place = places - 1; count_ones(varying & ((1U << place) - 1)) >= 2; --place) {
      ties *= static_cast<float>(scratch.tie_chance[place]) / certain;
      if (ties <= sort_tuning::max_expected_ties && scratch.tied_pairs[place] <= allowed) {
        return place;
      }
    }
    return 0;
  }

  TESSEL_FUNCTION void write_plan(u32 sorted_places, int tie_bits) const {
    RadixPlan<Key, Value>& plan = *job.plan;
    const int passes = count_ones(sorted_places);
    // An argsort's input is on neither side, so it can start on the one that makes it end at home.
    int side = job.argsort ? passes % 2 : 0;
    Rows<Key, Value> in = job.input;
    int round = 0;
    for (int place = 0; place < places; ++place) {
      if ((sorted_places >> place & 1) != 0) {
        side = 1 - side;
        Rows<Key, Value> out = job.sides[side];
        if (job.argsort && round == passes - 1 && tie_bits == 0) {
          out.keys = {};
        }
        plan.routes[round++] = {place, in, out};
        in = out;
      }
    }
    for (; round < places; ++round) {
      plan.routes[round] = {-1, {}, {}};
    }
    plan.passes = passes;
    plan.hard_stretches = 0;
    plan.side = side;
    plan.tie_bits = tie_bits;
    plan.stretches = tie_bits == 0 ? 0 : static_cast<u32>(ceil_div(job.n, Job::stretch_rows));
  }
};

}  // namespace tessel::detail
