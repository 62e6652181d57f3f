// Turns the digit histograms into each bin's first output row, and decides on the device which digits need a pass.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/sort/merge_gpu/sort_ranges.hpp>
#include <tessel/detail/sort/radix_gpu/onesweep_pass.hpp>
#include <tessel/detail/sort/radix_gpu/spread_probe.hpp>
#include <tessel/detail/sort/sampling.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::sort {

template <class Key, class Value>
struct RadixPlan {
  PassDescriptor<Key, Value> descriptors[sizeof(Key)];
  int passes;
  /// The buffer in which the passes leave the rows.
  int buffer;
  /// The passes ignore this many low bits of the ordinals. If any, `ranges` are then sorted to fix up the ties.
  int tie_bits;
  u32 ranges;
  /// Of 32-bit keys, each has so many buckets.
  u32 range_buckets;
  /// How many of those have a long run of ties, and are left for a merge sort.
  u32 ranges_to_merge;
};

/// What the kernels of one radix sort share.
template <class Order, class Value>
struct RadixJob {
  using Key = typename Order::Bits;
  /// Passes may leave short runs of ties among 64-bit keys, and whole buckets among 32-bit integers. Floats are never
  /// spread evenly enough for that.
  static constexpr bool may_leave_ties = sizeof(Key) == 8;
  static constexpr bool may_leave_buckets = sizeof(Key) == 4 && Order::invertible;
  static constexpr bool may_skip_digits = may_leave_ties || may_leave_buckets;
  static constexpr int range_rows = TileSort<Order, Value>::capacity - tuning::tie_slack;

  static i64 most_ranges(i64 n) { return may_leave_ties ? ceil_div(n, range_rows) : +SpreadProbe::buckets; }

  Order order;
  i64 n;
  Rows<Key, Value> input;
  DoubleBuffer<Key, Value> buffers;
  bool argsort;
  RadixPlan<Key, Value>* plan;

  /// The teams share the plan's ranges. One for which finish(range, index) is false is listed for a merge sort.
  template <class Team, class Finish>
  TESSEL_FUNCTION void finish_ranges(const Team& team, const RowRange* ranges, RowRange* to_merge,
                                     const Finish& finish) const {
    for (u32 i = team.index(); i < plan->ranges; i += team.count()) {
      const RowRange range = ranges[i];
      if (!finish(range, i) && team.rank() == 0) {
        to_merge[add_relaxed(&plan->ranges_to_merge, 1U)] = range;
      }
    }
  }
};

/// Team p turns totals[p][bucket] into starts[p][bin]: how many keys are in a lower bin of digit p. One more team
/// makes the plan.
template <class Order, class Value>
struct PlanPasses {
  using Key = typename Order::Bits;
  using Job = RadixJob<Order, Value>;
  using Sample = TileSort<Order, NoValue, Tags::none>;
  static constexpr int threads = tuning::radix;
  static constexpr int teams_per_sm = 1;
  static constexpr int digits = sizeof(Key);
  static constexpr float certain = 1 << 30;
  static_assert(Sample::threads == threads);

  struct Scratch {
    std::conditional_t<Job::may_leave_ties, typename Sample::Scratch, NoScratch> sample;
    ScanScratch<u64, threads> scan;
    u32 varies[digits];
    u32 fullest[digits];     // the share of a digit's fullest bin, out of `certain`
    u32 tie_chance[digits];  // that two keys agree on a digit, out of `certain`
    u32 tied_pairs[digits];  // of the sample, by the lowest digit that is compared
  };

  Job job;
  const u64* totals;
  u64* starts;
  bool may_skip_low_digits;
  SpreadProbe probe;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (const int digit = team.index(); digit < digits) {
      const u64 count = totals[digit * threads + (team.rank() ^ job.order.bucket_flip(digit))];
      starts[digit * threads + team.rank()] = team_exclusive_sum(team, count, scratch.scan);
      return;
    }
    u32 sorted_digits = find_varying(team, scratch);
    int tie_bits = 0;
    u32 range_buckets = 0;
    if constexpr (Job::may_leave_ties) {
      if (may_skip_low_digits && popcount(sorted_digits) > 2) {
        count_tied_pairs(team, scratch);
        const int lowest = lowest_digit_needed(scratch, sorted_digits);
        sorted_digits = sorted_digits >> lowest << lowest;
        tie_bits = 8 * lowest;
      }
    } else if constexpr (Job::may_leave_buckets) {
      range_buckets = may_skip_low_digits && sorted_digits == 0xf ? buckets_in_a_range(scratch) : 0;
      if (range_buckets > 0) {
        sorted_digits = 0xc;
        tie_bits = 16;
      }
    }
    if (team.rank() == 0) {
      write_plan(scratch, sorted_digits, tie_bits, range_buckets);
    }
  }

  /// A bit for each digit on which keys differ.
  template <class Team>
  TESSEL_FUNCTION u32 find_varying(const Team& team, Scratch& scratch) const {
    if (team.rank() < digits) {
      scratch.varies[team.rank()] = scratch.fullest[team.rank()] = 0;
      scratch.tie_chance[team.rank()] = scratch.tied_pairs[team.rank()] = 0;
    }
    team.barrier();  // the flags are zero before they are set
    TESSEL_UNROLL
    for (int digit = 0; digit < digits; ++digit) {
      const u64 count = totals[digit * threads + team.rank()];
      if (count != 0 && count != static_cast<u64>(job.n)) {
        store_relaxed(&scratch.varies[digit], 1U);
      }
      const float share = static_cast<float>(count) / static_cast<float>(job.n);
      if constexpr (Job::may_leave_ties) {
        add_relaxed(&scratch.tie_chance[digit], static_cast<u32>(share * share * certain));
      } else if (const u32 most = team.template reduce_max<threads>(static_cast<u32>(share * certain));
                 team.lane() == 0) {
        max_relaxed(&scratch.fullest[digit], most);
      }
    }
    team.barrier();  // all flags are set before they are read
    u32 varying = 0;
    for (int digit = 0; digit < digits; ++digit) {
      varying |= scratch.varies[digit] << digit;
    }
    return varying;
  }

  /// Keys d apart in the sorted sample stand for d pairs, for each power of two d.
  template <class Team>
  TESSEL_FUNCTION void count_tied_pairs(const Team& team, Scratch& scratch) const {
    Sample::sort(team, scratch.sample, job.order, Sample::capacity,
                 [&](int i) { return job.input.keys[drawn_position(i, job.n)]; });
    u32 pairs[digits] = {};
    for (int i = team.rank(); i < Sample::capacity; i += threads) {
      for (int distance = 1; i + distance < Sample::capacity; distance *= 2) {
        const Key differing = scratch.sample.keys[i] ^ scratch.sample.keys[i + distance];
        TESSEL_UNROLL
        for (int digit = 1; digit < digits; ++digit) {
          pairs[digit] += differing >> (8 * digit) == 0 ? distance : 0;
        }
      }
    }
    TESSEL_UNROLL
    for (int digit = 1; digit < digits; ++digit) {
      add_relaxed(&scratch.tied_pairs[digit], pairs[digit]);
    }
    team.barrier();  // the counts are complete
  }

  /// The counts say how many ties a key has if its digits are independent. The sample is coarser, but assumes nothing.
  /// The tie fix-up costs more than one pass, so it must save two.
  TESSEL_FUNCTION int lowest_digit_needed(const Scratch& scratch, u32 varying) const {
    const i64 allowed = i64{tuning::max_sampled_ties} * Sample::capacity * Sample::capacity / 2 / job.n;
    auto ties = static_cast<float>(job.n);
    for (int digit = digits - 1; popcount(varying & ((1U << digit) - 1)) >= 2; --digit) {
      ties *= static_cast<float>(scratch.tie_chance[digit]) / certain;
      if (ties <= tuning::max_expected_ties && scratch.tied_pairs[digit] <= allowed) {
        return digit;
      }
    }
    return 0;
  }

  /// How many of the largest buckets that the counts imply FinishBuckets holds; or 0 if the probe gainsays them, or
  /// finds that many keys are nearly equal.
  TESSEL_FUNCTION u32 buckets_in_a_range(const Scratch& scratch) const {
    constexpr float capacity = tuning::bucket_threads * tuning::bucket_items;
    const float fullest = static_cast<float>(job.n) * (static_cast<float>(scratch.fullest[3]) / certain) *
                          (static_cast<float>(scratch.fullest[2]) / certain);
    if (probe.bucket_mates(job.n) > fullest * tuning::max_bucket_excess ||
        probe.cell_mates(job.n) > tuning::max_cell_mates) {
      return 0;
    }
    constexpr u32 most = has_values<Value> ? 1 << (16 - tuning::bucket_place_bits) : 64;
    return min(static_cast<u32>((capacity - 5 * sqrtf(capacity)) / max(fullest, 1.0F)), most);
  }

  TESSEL_FUNCTION void write_plan(const Scratch& scratch, u32 sorted_digits, int tie_bits, u32 range_buckets) const {
    RadixPlan<Key, Value>& plan = *job.plan;
    const int passes = popcount(sorted_digits);
    // An argsort's input is in neither buffer, so it can start with the one that makes it end in the primary.
    int buffer = job.argsort ? passes % 2 : 0;
    Rows<Key, Value> in = job.input;
    int pass = 0;
    for (int digit = 0; digit < digits; ++digit) {
      if ((sorted_digits >> digit & 1) != 0) {
        buffer = 1 - buffer;
        Rows<Key, Value> out = job.buffers[buffer];
        if (job.argsort && pass == passes - 1 && tie_bits == 0) {
          out.keys = {};
        }
        const bool is_skewed = static_cast<float>(scratch.fullest[digit]) > tuning::skewed_share * certain;
        plan.descriptors[pass++] = {digit, is_skewed ? 1 : 0, in, out};
        in = out;
      }
    }
    for (; pass < digits; ++pass) {
      plan.descriptors[pass] = {-1, 0, {}, {}};
    }
    plan.passes = passes;
    plan.ranges_to_merge = 0;
    plan.buffer = buffer;
    plan.tie_bits = tie_bits;
    const i64 ranges =
        range_buckets > 0 ? ceil_div(SpreadProbe::buckets, range_buckets) : ceil_div(job.n, Job::range_rows);
    plan.ranges = tie_bits == 0 ? 0 : static_cast<u32>(ranges);
    plan.range_buckets = range_buckets;
  }
};

}  // namespace tessel::detail::sort
