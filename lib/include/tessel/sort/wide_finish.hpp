// The last kernel of a wide sort: each team takes stretches of rows, and leaves them sorted at home.
#pragma once

#include <tessel/sort/tile_sort.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

/// Rows that belong in [begin, begin + size) of the result. Nearly all stretches fit a tile.
struct Stretch {
  i64 begin;
  i64 size_and_flags;

  TESSEL_FUNCTION static Stretch of(i64 first, i64 rows, int on_side, bool in_order = false) {
    return {first, rows * 4 + on_side % 2 * 2 + (in_order ? 1 : 0)};
  }
  TESSEL_FUNCTION i64 size() const { return size_and_flags >> 2; }
  TESSEL_FUNCTION int side() const { return static_cast<int>(size_and_flags >> 1 & 1); }
  TESSEL_FUNCTION bool sorted() const { return (size_and_flags & 1) != 0; }
};

template <class Order, class Value>
struct FinishStretches {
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
  Sides<Key, Value> sides;
  /// If null, the one stretch is the first `n` rows.
  const Stretch* stretches;
  const u32* count;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const u32 total = stretches != nullptr ? *count : 1;
    for (u32 i = team.index(); i < total; i += team.count()) {
      finish(team, scratch, stretches != nullptr ? stretches[i] : Stretch::of(0, n, 0));
    }
  }

  /// A long stretch is sorted by tiles, and those are merged from side to side. That is slow, but takes n log n steps
  /// on any input.
  template <class Team>
  TESSEL_FUNCTION void finish(const Team& team, Scratch& scratch, const Stretch& stretch) const {
    const i64 size = stretch.size();
    if (stretch.sorted()) {
      copy(team, sides.spare.from(stretch.begin), sides.home.from(stretch.begin), size);
      return;
    }
    int merges = size > Tile::capacity ? ceil_log2(ceil_div(size, Tile::capacity)) : 0;
    TESSEL_UNROLL_BY(1)
    for (i64 first = stretch.begin; first < stretch.begin + size; first += Tile::capacity) {
      Tile::sort_rows(team, scratch.tile, order, sides[stretch.side()].from(first), sides[merges].from(first),
                      static_cast<int>(smaller<i64>(stretch.begin + size - first, Tile::capacity)));
    }
    for (i64 run = Tile::capacity; merges > 0; run *= 2, --merges) {
      for (i64 first = 0; first < size; first += 2 * run) {
        merge(team, scratch, sides[merges].from(stretch.begin + first), sides[merges - 1].from(stretch.begin + first),
              smaller(run, size - first), smaller(2 * run, size - first));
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
    const auto overtakes = [&](i64 later, i64 earlier) {
      return order.before(order.ordinal(from.keys[later]), order.ordinal(from.keys[earlier]));
    };
    team.barrier();  // both runs are written, and the last merge has left scratch
    const i64 part = ceil_div(end, threads);
    const i64 first = smaller(team.rank() * part, end);
    const i64 last = smaller(first + part, end);
    i64 a = merge_split(first, middle, end - middle, [&](i64 j, i64 i) { return overtakes(middle + j, i); });
    if constexpr (!Order::trusted) {
      scratch.splits[team.rank()] = a;
      store_relaxed(&scratch.contradicted, 0U);
    }
    TESSEL_UNROLL_BY(1)
    for (i64 i = first, b = middle + first - a; i < last; ++i) {
      from.copy(b < end && (a == middle || overtakes(b, a)) ? b++ : a++, to, i);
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

}  // namespace tessel::detail
