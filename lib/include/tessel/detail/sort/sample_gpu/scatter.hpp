// The last kernel of a level of the sample sort: a stable scatter of each parent's rows to its buckets, in the other
// buffer.
#pragma once

#include <tessel/detail/sort/sample_gpu/classify.hpp>
#include <tessel/detail/team/rank.hpp>

namespace tessel::detail::sort {

/// A team takes a share a tile at a time: orders the tile by bucket in scratch, and appends each part to its cell.
template <class Order, class Value>
struct ScatterToBuckets {
  using Key = typename Order::Key;
  using Share = typename SplitLevel<Order, Value>::Share;
  static constexpr int threads = SplitLevel<Order, Value>::threads;
  static constexpr int teams_per_sm = 3;
  static constexpr int items = tuning::split_items(max(sizeof(Key), sizeof(Value)));
  static constexpr int tile_rows = threads * items;

  struct Scratch {
    union {
      Key keys[tile_rows];
      Value values[tile_rows];
    };
    u8 buckets[tile_rows];
    /// For each bucket: the row that a position of the ordered tile goes to, less that position.
    i64 shifts[threads];
    SplitterTree<Order> tree;
    TileRanks<threads> ranks;
    u32 overflowed;
  };

  /// Where the rest of one bucket of a share goes. Thread b has that of bucket b.
  struct Cell {
    i64 next;
    u32 room;
  };

  SplitLevel<Order, Value> state;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (u32 index = team.index(); index < state.work_list.counts[state.level].shares; index += team.count()) {
      const Share share = state.share(index);
      Cell cell = cell_of(share, team.rank());
      scratch.tree.load(team, state, share.parent);
      store_relaxed(&scratch.overflowed, 0U);
      team.barrier();  // the tree is ready
      bool fits = true;
      for (i64 first = 0; first < share.size && fits; first += tile_rows) {
        fits = move_tile(team, scratch, share.parent.depth, state.buffers[state.level].from(share.begin + first),
                         static_cast<int>(min<i64>(share.size - first, tile_rows)), cell);
      }
      team.barrier();  // all have read the flag, and their stores come before any that overwrite them
      if (!fits) {
        fill_cells_blindly(team, share);
      }
    }
  }

  TESSEL_FUNCTION Cell cell_of(const Share& share, int bucket) const {
    if (bucket >= 1 << share.parent.depth) {
      return {0, 0};
    }
    return {state.bucket_starts[share.parent.first_bucket + bucket] + state.cell_starts[share.first_cell + bucket],
            state.cell_counts[share.first_cell + bucket]};
  }

  /// Returns false, having written nothing, if the comparator sends more rows to a bucket than it did when counting.
  template <class Team>
  TESSEL_FUNCTION bool move_tile(const Team& team, Scratch& scratch, int depth, const Rows<Key, Value>& from, int count,
                                 Cell& cell) const {
    constexpr u32 last_bucket = threads - 1;  // rows past the count go there, and so come last
    const int offset = team.warp() * team.lanes() * items + team.lane();
    Blank<Key> keys[items];
    u32 places[items];  // an item's bucket; then its rank above that; then its position above that
    each_item([&](int i) { keys[i].value = from.keys[min(offset + i * team.lanes(), count - 1)]; });
    scratch.tree.classify(state.order, depth, keys, places);
    scratch.ranks.clear(team);
    each_item([&](int i) {
      places[i] = i * team.lanes() < count - offset ? places[i] : last_bucket;
      places[i] |= scratch.ranks.rank(team, places[i]) << 8;
    });

    const auto span = scratch.ranks.sum(team);  // its barriers also end the reads of the previous tile
    const u32 rows = span.count - (team.rank() == last_bucket ? tile_rows - count : 0);
    if (!Order::trusted && rows > cell.room) {
      store_relaxed(&scratch.overflowed, 1U);
    }
    scratch.shifts[team.rank()] = cell.next - span.begin;
    cell = {cell.next + rows, cell.room - rows};
    each_item([&](int i) {
      const u32 bucket = places[i] & 0xff;
      places[i] = (places[i] >> 8) + scratch.ranks.start(team, bucket);
      scratch.keys[places[i]] = keys[i].value;
      scratch.buckets[places[i]] = static_cast<u8>(bucket);
    });
    team.barrier();  // the tile is in order, and its shifts are known
    if (!Order::trusted && scratch.overflowed != 0) {
      return false;
    }

    const Rows<Key, Value> to = state.buffers[state.level + 1];
    [[maybe_unused]] Value values[items];
    if constexpr (has_values<Value>) {
      each_item([&](int i) { values[i] = from.values[min(offset + i * team.lanes(), count - 1)]; });
    }
    write(team, scratch, scratch.keys, to.keys, count);
    if constexpr (has_values<Value>) {
      team.barrier();  // the keys are written out before values overwrite them
      each_item([&](int i) { scratch.values[places[i]] = values[i]; });
      team.barrier();  // the values are in order
      write(team, scratch, scratch.values, to.values, count);
    }
    return true;
  }

  template <class Visit>
  TESSEL_FUNCTION static void each_item(const Visit& visit) {
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      visit(i);
    }
  }

  template <class Team, class T>
  TESSEL_FUNCTION static void write(const Team& team, const Scratch& scratch, const T* staged, Strided<T> to,
                                    int count) {
    each_item([&](int i) {
      if (const int position = team.rank() + i * threads; position < count) {
        to[scratch.shifts[scratch.buckets[position]] + position] = staged[position];
      }
    });
  }

  /// The comparator has contradicted itself, so any order will do, provided that no row is lost.
  template <class Team>
  TESSEL_FUNCTION void fill_cells_blindly(const Team& team, const Share& share) const {
    i64 first = share.begin;
    for (int bucket = 0; bucket < 1 << share.parent.depth; ++bucket) {
      const Cell cell = cell_of(share, bucket);
      TESSEL_UNROLL_BY(1)
      for (u32 i = team.rank(); i < cell.room; i += threads) {
        state.buffers[state.level].copy(first + i, state.buffers[state.level + 1], cell.next + i);
      }
      first += cell.room;
    }
  }
};

}  // namespace tessel::detail::sort
