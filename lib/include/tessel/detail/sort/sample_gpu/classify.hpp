// The first three kernels of a level of the sample sort: choose each parent's splitters, count each share's keys by
// bucket, and scan the counts. scatter.hpp then moves the rows.
#pragma once

#include <tessel/detail/sort/sample_gpu/work_list.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::sort {

/// What the kernels of one level share. The tables are reused by each level.
template <class Order, class Value>
struct SplitLevel {
  using Key = typename Order::Key;
  static constexpr int threads = tuning::merge_threads;
  static_assert(threads == 1 << tuning::max_split_depth, "there is a thread for each bucket");

  Order order;
  DoubleBuffer<Key, Value> buffers;
  WorkList work_list;
  int level;
  u32* parent_of_share;
  // By bucket. `splitters` has each parent's tree, whose node 0 is not used.
  Key* splitters;
  u8* equal_buckets;
  i64* bucket_starts;
  // By cell: how many rows, and how many of the same bucket come before them.
  u32* cell_counts;
  i64* cell_starts;

  /// One team's rows, and where their cells start.
  struct Share {
    LargeBucket parent;
    i64 begin;
    i64 size;
    u32 first_cell;
  };

  TESSEL_FUNCTION Share share(u32 index) const {
    const LargeBucket parent = work_list.parent(level, parent_of_share[index]);
    const u32 within = index - parent.first_share;
    const i64 before = within * work_list.share_rows;
    return {parent, parent.begin + before, min(work_list.share_rows, parent.size - before),
            parent.first_cell + (within << parent.depth)};
  }
};

/// A parent's splitters in scratch.
template <class Order>
class SplitterTree {
  using Key = typename Order::Key;
  static constexpr int max_buckets = 1 << tuning::max_split_depth;

 public:
  /// A barrier must come before and after.
  template <class Team, class Level>
  TESSEL_FUNCTION void load(const Team& team, const Level& level, const LargeBucket& parent) {
    const int b = team.rank();
    if (b > 0 && b < 1 << parent.depth) {
      nodes_[b] = level.splitters[parent.first_bucket + b];
    }
    const bool next_is_equal = b + 1 < 1 << parent.depth && level.equal_buckets[parent.first_bucket + b + 1] != 0;
    equal_node_[b] = static_cast<u8>(next_is_equal ? splitter_node(b, parent.depth) : 0);
  }

  /// The keys go down the tree together, so that their loads overlap.
  template <int Items>
  TESSEL_FUNCTION void classify(const Order& order, int depth, const Blank<Key> (&keys)[Items],
                                u32 (&buckets)[Items]) const {
    TESSEL_UNROLL
    for (int i = 0; i < Items; ++i) {
      buckets[i] = 1;
    }
    TESSEL_UNROLL_BY(1)
    for (int step = 0; step < depth; ++step) {
      TESSEL_UNROLL
      for (int i = 0; i < Items; ++i) {
        buckets[i] = 2 * buckets[i] + (order.before(nodes_[buckets[i]], order.ordinal(keys[i].value)) ? 1 : 0);
      }
    }
    TESSEL_UNROLL
    for (int i = 0; i < Items; ++i) {
      buckets[i] -= 1U << depth;
      const int node = equal_node_[buckets[i]];
      buckets[i] += node != 0 && !order.before(order.ordinal(keys[i].value), nodes_[node]) ? 1 : 0;
    }
  }

 private:
  Key nodes_[max_buckets];
  /// For a bucket whose next takes the keys that equal its splitter, the node of that splitter; otherwise 0.
  u8 equal_node_[max_buckets];
};

template <class Order, class Value>
struct ChooseSplitters {
  using Sample = TileSort<Order, NoValue, Tags::none>;
  using Scratch = typename Sample::Scratch;
  static constexpr int threads = Sample::threads;
  static constexpr int teams_per_sm = Sample::teams_per_sm;
  static constexpr int max_depth =
      min(tuning::max_split_depth, ceil_log2(Sample::capacity / tuning::least_samples_per_bucket + 1) - 1);

  SplitLevel<Order, Value> state;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (u32 index = team.index(); index < state.work_list.counts[state.level].parents; index += team.count()) {
      const LargeBucket parent = state.work_list.parent(state.level, index);
      for (u32 share = team.rank(); share < state.work_list.shares_of(parent.size); share += threads) {
        state.parent_of_share[parent.first_share + share] = index;
      }
      const auto keys = state.buffers[state.level].keys.from(parent.begin);
      const int spacing = min(+tuning::samples_per_bucket, Sample::capacity >> parent.depth);
      Sample::sort(team, scratch, state.order, spacing << parent.depth,
                   [&](int i) { return keys[drawn_position(i, parent.size)]; });

      const auto splitter = [&](int b) { return scratch.keys[(b + 1) * spacing - 1]; };
      if (const int b = team.rank(); b < 1 << parent.depth) {
        if (b + 1 < 1 << parent.depth) {
          state.splitters[parent.first_bucket + splitter_node(b, parent.depth)] = splitter(b);
        }
        const auto equals_next = [&](int s) { return !state.order.before(splitter(s), splitter(s + 1)); };
        state.equal_buckets[parent.first_bucket + b] = is_equal_bucket(b, parent.depth, equals_next) ? 1 : 0;
      }
    }
  }
};

template <class Order, class Value>
struct CountBuckets {
  using Key = typename Order::Key;
  static constexpr int threads = SplitLevel<Order, Value>::threads;
  static constexpr int teams_per_sm = 4;
  static constexpr int items = min(8, tuning::split_items(sizeof(Key)));

  struct Scratch {
    SplitterTree<Order> tree;
    u32 counts[threads];
  };

  SplitLevel<Order, Value> state;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (u32 index = team.index(); index < state.work_list.counts[state.level].shares; index += team.count()) {
      const auto share = state.share(index);
      const Strided<Key> from = state.buffers[state.level].keys.from(share.begin);
      const auto size = static_cast<int>(share.size);
      scratch.tree.load(team, state, share.parent);
      scratch.counts[team.rank()] = 0;
      team.barrier();  // the tree and the counts are ready
      for (int first = team.rank(); first < size; first += threads * items) {
        Blank<Key> keys[items];
        u32 buckets[items];
        TESSEL_UNROLL
        for (int i = 0; i < items; ++i) {
          keys[i].value = from[min(first + i * threads, size - 1)];
        }
        scratch.tree.classify(state.order, share.parent.depth, keys, buckets);
        TESSEL_UNROLL
        for (int i = 0; i < items; ++i) {
          if (first + i * threads < size) {
            add_relaxed(&scratch.counts[buckets[i]], 1U);
          }
        }
      }
      team.barrier();  // the counts are complete, and the tree is free
      if (team.rank() < 1 << share.parent.depth) {
        state.cell_counts[share.first_cell + team.rank()] = scratch.counts[team.rank()];
      }
    }
  }
};

/// Scans a parent's cells, and puts its buckets on the work list. Small neighbours that together fit a tile go as one.
template <class Order, class Value>
struct ScanBuckets {
  static constexpr int threads = SplitLevel<Order, Value>::threads;
  static constexpr int teams_per_sm = 4;
  static constexpr int in_flight = 16;

  struct Scratch {
    ScanScratch<i64, threads> scan;
    /// Of each bucket; then of the group that it starts, or 0.
    i64 sizes[threads];
  };

  SplitLevel<Order, Value> state;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int b = team.rank();
    for (u32 index = team.index(); index < state.work_list.counts[state.level].parents; index += team.count()) {
      const LargeBucket parent = state.work_list.parent(state.level, index);
      const int buckets = 1 << parent.depth;
      const i64 size = scratch.sizes[b] = b < buckets ? sum_cells(parent, b) : 0;
      const i64 begin = parent.begin + team_exclusive_sum(team, size, scratch.scan);  // its barrier shows all sizes
      if (b == 0) {
        group(scratch.sizes, buckets);
      }
      team.barrier();  // the groups are known
      if (b >= buckets) {
        continue;
      }
      state.bucket_starts[parent.first_bucket + b] = begin;
      const i64 grouped = scratch.sizes[b];
      if (grouped > 0 && grouped == size && state.equal_buckets[parent.first_bucket + b] != 0) {
        state.work_list.add_sorted(state.level + 1, begin, size);
      } else if (grouped > 0) {
        state.work_list.add_unsorted(state.level + 1, begin, grouped);
      }
    }
  }

  TESSEL_FUNCTION i64 sum_cells(const LargeBucket& parent, int bucket) const {
    const u32 shares = state.work_list.shares_of(parent.size);
    const auto cell = [&](u32 share) { return parent.first_cell + (share << parent.depth) + bucket; };
    i64 sum = 0;
    for (u32 first = 0; first < shares; first += in_flight) {
      u32 counts[in_flight];
      TESSEL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        counts[i] = first + i < shares ? state.cell_counts[cell(first + i)] : 0;
      }
      TESSEL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (first + i < shares) {
          state.cell_starts[cell(first + i)] = sum;
        }
        sum += counts[i];
      }
    }
    return sum;
  }

  TESSEL_FUNCTION void group(i64* sizes, int buckets) const {
    int head = 0;
    i64 sum = 0;
    for (int b = 0; b < buckets; ++b) {
      const i64 size = sizes[b];
      if (sum + size > state.work_list.tile_rows) {
        head = b;
        sum = 0;
      }
      sizes[b] = 0;
      sizes[head] = sum += size;
    }
  }
};

}  // namespace tessel::detail::sort
