// The last kernel of a GPU sort: each team merge-sorts ranges of rows, and leaves them in the primary buffer.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/sort/merge_gpu/tile_sort.hpp>

namespace tessel::detail::sort {

/// Rows that belong in [begin, begin + size) of the result. Nearly all ranges fit a tile.
struct RowRange {
  i64 begin;
  i64 size_and_flags;

  TESSEL_FUNCTION static RowRange of(i64 first, i64 rows, int in_buffer, bool in_order = false) {
    return {first, rows * 4 + in_buffer % 2 * 2 + (in_order ? 1 : 0)};
  }
  TESSEL_FUNCTION i64 size() const { return size_and_flags >> 2; }
  TESSEL_FUNCTION int buffer() const { return static_cast<int>(size_and_flags >> 1 & 1); }
  TESSEL_FUNCTION bool sorted() const { return (size_and_flags & 1) != 0; }
};

template <class Order, class Value>
struct SortRanges {
  using Key = typename Order::Key;
  using Tile = TileSort<Order, Value>;
  static constexpr int threads = Tile::threads;
  static constexpr int teams_per_sm = Tile::teams_per_sm;

  struct Scratch {
    typename Tile::Scratch tile;
    i64 splits[threads];
    u32 contradicted;
  };

  Order order;
  DoubleBuffer<Key, Value> buffers;
  /// If null, the one range is the first `n` rows.
  const RowRange* ranges;
  const u32* count;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const u32 total = ranges != nullptr ? *count : 1;
    for (u32 i = team.index(); i < total; i += team.count()) {
      finish(team, scratch, ranges != nullptr ? ranges[i] : RowRange::of(0, n, 0));
    }
  }

  /// A long range is sorted by tiles, and those are merged from one buffer to the other. That is slow, but takes n log
  /// n steps on any input.
  template <class Team>
  TESSEL_FUNCTION void finish(const Team& team, Scratch& scratch, const RowRange& range) const {
    const i64 size = range.size();
    if (range.sorted()) {
      copy(team, buffers.alternate.from(range.begin), buffers.primary.from(range.begin), size);
      return;
    }
    int merges = size > Tile::capacity ? ceil_log2(ceil_div(size, Tile::capacity)) : 0;
    TESSEL_UNROLL_BY(1)
    for (i64 first = range.begin; first < range.begin + size; first += Tile::capacity) {
      Tile::sort_rows(team, scratch.tile, order, buffers[range.buffer()].from(first), buffers[merges].from(first),
                      static_cast<int>(min<i64>(range.begin + size - first, Tile::capacity)));
    }
    for (i64 run = Tile::capacity; merges > 0; run *= 2, --merges) {
      for (i64 first = 0; first < size; first += 2 * run) {
        merge(team, scratch, buffers[merges].from(range.begin + first), buffers[merges - 1].from(range.begin + first),
              min(run, size - first), min(2 * run, size - first));
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION static void copy(const Team& team, const Rows<Key, Value>& from, const Rows<Key, Value>& to,
                                   i64 size) {
    TESSEL_UNROLL_BY(1)
    for (i64 i = team.rank(); i < size; i += threads) {
      from.copy(i, to, i);
    }
  }

  /// Merges the rows [0, middle) and [middle, end). Each thread writes one part of the output.
  template <class Team>
  TESSEL_FUNCTION void merge(const Team& team, Scratch& scratch, const Rows<Key, Value>& from,
                             const Rows<Key, Value>& to, i64 middle, i64 end) const {
    const auto goes_before = [&](i64 later, i64 earlier) {
      return order.before(order.ordinal(from.keys[later]), order.ordinal(from.keys[earlier]));
    };
    team.barrier();  // both runs are written, and the previous merge is done with scratch
    const i64 part = ceil_div(end, threads);
    const i64 first = min(team.rank() * part, end);
    const i64 last = min(first + part, end);
    i64 a = merge_path(first, middle, end - middle, [&](i64 j, i64 i) { return goes_before(middle + j, i); });
    if constexpr (!Order::trusted) {
      scratch.splits[team.rank()] = a;
      store_relaxed(&scratch.contradicted, 0U);
    }
    TESSEL_UNROLL_BY(1)
    for (i64 i = first, b = middle + first - a; i < last; ++i) {
      from.copy(b < end && (a == middle || goes_before(b, a)) ? b++ : a++, to, i);
    }
    if constexpr (!Order::trusted) {
      team.barrier();  // every split is known
      if (last < end && scratch.splits[team.rank() + 1] != a) {
        store_relaxed(&scratch.contradicted, 1U);
      }
      team.barrier();  // all know whether each thread ended where the next began
      if (scratch.contradicted != 0) {
        copy(team, from, to, end);
      }
    }
  }
};

}  // namespace tessel::detail::sort
