// What follows the radix sort's passes. If they left out the low digits, keys that tie on the others now lie together,
// nearly always in short runs. The rows are cut into ranges at the ends of runs, and a team sorts the runs of each by
// counting. A range with a long run goes to the merge sort.
#pragma once

#include <tessel/detail/sort/merge_gpu/sort_ranges.hpp>
#include <tessel/detail/sort/radix_gpu/plan_passes.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/striped.hpp>

namespace tessel::detail::sort {

/// Does whichever the plan calls for: cuts the rows into ranges for the fix-up, copies them back from the alternate
/// buffer, or numbers the rows of an argsort whose keys were in order.
template <class Order, class Value>
struct FinishPasses {
  using Key = typename Order::Bits;
  using Job = RadixJob<Order, Value>;
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  using Scratch = NoScratch;

  Job job;
  RowRange* ranges;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const RadixPlan<Key, Value>& plan = *job.plan;
    if (Job::may_skip_digits && plan.tie_bits > 0) {
      for (i64 i = team.launch_rank(); i < plan.ranges; i += team.launch_size()) {
        const i64 begin = range_start(plan, i);
        ranges[i] = RowRange::of(begin, range_start(plan, i + 1) - begin, plan.buffer);
      }
    } else if (plan.buffer == 1) {
      for_each_in_launch(team, job.n,
                         CopyElements<Key>{job.buffers.alternate.keys.read_only(), job.buffers.primary.keys});
      if constexpr (has_values<Value>) {
        for_each_in_launch(team, job.n,
                           CopyElements<Value>{job.buffers.alternate.values.read_only(), job.buffers.primary.values});
      }
    } else if (job.argsort && plan.passes == 0) {
      for (i64 i = team.launch_rank(); i < job.n; i += team.launch_size()) {
        job.buffers.primary.values[i] = static_cast<Value>(i);
      }
    }
  }

  TESSEL_FUNCTION i64 range_start(const RadixPlan<Key, Value>& plan, i64 range) const {
    if constexpr (Job::may_leave_buckets) {
      const Strided<Key> keys = job.buffers[plan.buffer].keys;
      i64 row = 0;
      for (i64 left = job.n; left > 0; left /= 2) {
        row += job.order.ordinal(keys[row + (left - 1) / 2]) >> 16 < range * plan.range_buckets ? (left + 1) / 2 : 0;
      }
      return row;
    } else {
      return next_run(plan, range * Job::range_rows);
    }
  }

  /// The first row from `row` on that does not tie with the one before it, or n.
  TESSEL_FUNCTION i64 next_run(const RadixPlan<Key, Value>& plan, i64 row) const {
    if (row == 0 || row >= job.n) {
      return min(row, job.n);
    }
    const Strided<Key> keys = job.buffers[plan.buffer].keys;
    const Key last = job.order.ordinal(keys[row - 1]);
    const auto ties = [&](i64 i) { return i < job.n && (job.order.ordinal(keys[i]) ^ last) >> plan.tie_bits == 0; };
    i64 step = 1;
    for (; ties(row + step - 1); step *= 2) {
      row += step;
    }
    for (step /= 2; step > 0; step /= 2) {
      row += ties(row + step - 1) ? step : 0;
    }
    return row;
  }
};

/// Sorts the short runs of ties in each range: a row moves by the number of its neighbours that are on the wrong side
/// of it.
template <class Order, class Value>
struct FixUpTies {
  using Key = typename Order::Bits;
  using Tile = TileSort<Order, Value>;
  static constexpr int threads = Tile::threads;
  static constexpr int items = Tile::items;
  static constexpr int teams_per_sm = has_values<Value> ? 3 : 4;

  struct Scratch {
    Key ordinals[Tile::capacity];
    u32 has_long_run;
  };

  RadixJob<Order, Value> job;
  const RowRange* ranges;
  RowRange* ranges_to_merge;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    job.finish_ranges(team, ranges, ranges_to_merge, [&](const RowRange& range, u32 /*index*/) {
      return range.size() <= Tile::capacity && fix_up(team, scratch, range);
    });
  }

  /// Returns false, having written nothing, if a run is long.
  template <class Team>
  TESSEL_FUNCTION bool fix_up(const Team& team, Scratch& scratch, const RowRange& range) const {
    const auto count = static_cast<int>(range.size());
    const Key tie_limit = Key{1} << job.plan->tie_bits;
    const Rows<Key, Value> from = job.buffers[range.buffer()].from(range.begin);
    Key keys[items] = {};
    Value values[items] = {};
    Stepper<Key> key_source(team, from.keys);
    for_striped<items>(team, count, [&](int item, int /*i*/) { keys[item] = key_source.next(); });
    if constexpr (has_values<Value>) {
      Stepper<Value> value_source(team, from.values);
      for_striped<items>(team, count, [&](int item, int /*i*/) { values[item] = value_source.next(); });
    }
    team.barrier();  // the previous range has been read from scratch
    for_striped<items>(team, count, [&](int item, int i) { scratch.ordinals[i] = job.order.ordinal(keys[item]); });
    if (team.rank() == 0) {
      scratch.has_long_run = 0;
    }
    team.barrier();  // all rows are read before any is written, and their ordinals are staged

    // Any run longer than max_counted_ties holds two consecutive multiples of half that, so only those are compared.
    constexpr int step = tuning::max_counted_ties / 2;
    for (int i = team.rank() * step; i + step < count; i += threads * step) {
      if ((scratch.ordinals[i] ^ scratch.ordinals[i + step]) < tie_limit) {
        store_relaxed(&scratch.has_long_run, 1U);
      }
    }
    team.barrier();  // all decide alike
    if (scratch.has_long_run != 0) {
      return false;
    }

    const Rows<Key, Value> to = job.buffers.primary.from(range.begin);
    for_striped<items>(team, count, [&](int item, int i) {
      if (const int position = position_of(scratch.ordinals, i, count, tie_limit);
          position != i || range.buffer() != 0) {
        to.keys[position] = keys[item];
        if constexpr (has_values<Value>) {
          to.values[position] = values[item];
        }
      }
    });
    return true;
  }

  TESSEL_FUNCTION static int position_of(const Key* ordinals, int i, int count, Key tie_limit) {
    const Key own = ordinals[i];
    int position = i;
    TESSEL_UNROLL_BY(1)
    for (int distance = 1;; ++distance) {
      // Keys that do not tie are in order already, so they count for nothing.
      const Key earlier = i >= distance ? ordinals[i - distance] : 0;
      const Key later = i + distance < count ? ordinals[i + distance] : ~Key{0};
      position += (later < own ? 1 : 0) - (own < earlier ? 1 : 0);
      if (((earlier ^ own) >= tie_limit && (later ^ own) >= tie_limit) || distance == tuning::max_counted_ties) {
        return position;
      }
    }
  }
};

}  // namespace tessel::detail::sort
