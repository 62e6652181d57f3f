// A stable block merge sort of one tile by one team, as CUB's BlockMergeSort.
//
//   1. Each thread sorts its own items in registers, by odd-even transposition.
//   2. Runs double in each round. A thread finds its part of a merge by a search along the merge path (Green,
//      McColl and Bader, 2012), and merges that serially from scratch.
//
// Where it departs: values follow their keys only at the end, by a tag; a tile may hold many segments; and no row is
// lost if the comparator is no strict weak order.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <tessel/detail/team/striped.hpp>

namespace tessel::detail::sort {

/// What an item holds beside its key's ordinal: nothing, its first position, or that and the number of its segment.
enum class Tags { none, positions, segments };

template <class Order, class Value>
inline constexpr Tags tags_for_rows = has_values<Value> || !Order::invertible ? Tags::positions : Tags::none;

/// How many of the first `taken` items of a merge come from its first run. `later_first(j, i)` says whether item j of
/// the second run goes before item i of the first.
template <class Index, class LaterFirst>
TESSEL_FUNCTION Index merge_path(Index taken, Index a_size, Index b_size, const LaterFirst& later_first) {
  auto low = max<Index>(0, taken - b_size);
  Index high = min(taken, a_size);
  while (low < high) {
    const Index middle = (low + high) >> 1;
    if (later_first(taken - 1 - middle, middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// Thread t holds the items [t * items, (t + 1) * items) of the tile. It sorts them, and then runs twice as long are
/// merged in each round. A thread whose items a merge would not move sits it out, so a tile of short segments, or one
/// that is nearly in order, costs little.
template <class Order, class Value, Tags TagKind = tags_for_rows<Order, Value>>
struct TileSort {
  using Key = typename Order::Key;
  static constexpr bool tagged = TagKind != Tags::none;
  static constexpr int threads = tuning::merge_threads;
  static constexpr int items = tuning::merge_items(sizeof(Key) + (tagged ? sizeof(u32) : 0));
  static constexpr int teams_per_sm = tuning::merge_teams_per_sm(sizeof(Key));
  static constexpr int capacity = threads * items;

  struct Scratch {
    union {
      Key keys[capacity];
      Value values[has_values<Value> ? capacity : 1];
    };
    u32 tags[tagged ? capacity : 1];  // the segment, then 16 bits of position
    u16 splits[threads];
    u32 contradicted;
  };

  /// A thread's items are in segment `number`, and in the next from each item whose bit of `heads` is set.
  struct OwnSegments {
    u32 number;
    u32 heads;
    /// Of all the tile's segments.
    int longest;
  };

  /// Sorts `count` rows from one place to another, which may be the same. Starts with a barrier.
  template <class Team>
  TESSEL_FUNCTION static void sort_rows(const Team& team, Scratch& scratch, const Order& order,
                                        const Rows<Key, Value>& from, const Rows<Key, Value>& to, int count,
                                        OwnSegments segments = {}) {
    Stepper<Key> source(team, from.keys);
    if (!sort(
            team, scratch, order, count, [&](int /*i*/) { return source.next(); }, segments)) {
      TESSEL_UNROLL_BY(1)
      for (int i = team.rank(); i < count; i += threads) {
        from.copy(i, to, i);
      }
      return;
    }
    if constexpr (Order::invertible) {
      Stepper<Key> target(team, to.keys);
      for_striped<items>(team, count, [&](int /*item*/, int i) { target.next() = order.key_of(scratch.keys[i]); });
    } else {
      carry(team, scratch, from.keys, scratch.keys, to.keys, count);
    }
    if constexpr (has_values<Value>) {
      carry(team, scratch, from.values, scratch.values, to.values, count);
    }
  }

  /// Leaves the ordinals of key_at(0), ..., key_at(count - 1) in scratch, in order. Starts and ends with a barrier.
  /// Returns false if the comparator contradicted itself; scratch then has some of them twice, and others not at all.
  template <class Team, class KeyAt>
  TESSEL_FUNCTION static bool sort(const Team& team, Scratch& scratch, const Order& order, int count,
                                   const KeyAt& key_at, OwnSegments segments = {}) {
    stage(
        team, scratch.keys, count, [&](int i) { return order.ordinal(key_at(i)); },
        Order::trusted ? nullptr : &scratch.contradicted);
    const int first = team.rank() * items;
    const int own_count = count - first;  // may be more than `items`, or negative
    Item own[items];
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      segments.number += segments.heads >> i & 1;
      own[i].tag = segments.number << 16 | (first + i);
      if (i < own_count) {
        own[i].key.value = scratch.keys[first + i];
      }
    }
    const u32 joined = ((1U << max(0, min(own_count, +items) - 1)) - 1) & ~(segments.heads >> 1);
    bool moved = sort_own(order, own, joined) || (tagged && own_count > 0);
    for (int width = 1;;) {
      if (moved) {
        TESSEL_UNROLL
        for (int i = 0; i < items; ++i) {
          store(scratch, first + i, own[i]);
        }
      }
      if (width * items >= count) {
        break;
      }
      // Once no segment is longer than half a run, the runs' ends are merged where they touch, all in one round.
      const bool last = TagKind == Tags::segments && segments.longest <= width / 2 * items + 1 && width > 1;
      moved = merge_round(team, scratch, order, own, last ? width / 2 : width, last, count);
      width = last ? threads : 2 * width;
    }
    team.barrier();  // the tile is in order before it is read
    return Order::trusted || scratch.contradicted == 0;
  }

 private:
  struct Item {
    Blank<Key> key;
    u32 tag;
  };

  /// Sets staged[i] to element_at(i), and any flag to zero, between two barriers.
  template <class T, class Team, class ElementAt>
  TESSEL_FUNCTION static void stage(const Team& team, T* staged, int count, const ElementAt& element_at,
                                    u32* flag = nullptr) {
    Blank<T> loaded[items];
    for_striped<items>(team, count, [&](int item, int i) { loaded[item].value = element_at(i); });
    team.barrier();  // what scratch held has been read
    for_striped<items>(team, count, [&](int item, int i) { staged[i] = loaded[item].value; });
    if (flag != nullptr && team.rank() == 0) {
      *flag = 0;
    }
    team.barrier();  // all is staged before any is read
  }

  /// Moves elements as the sort moved their tags.
  template <class Team, class T>
  TESSEL_FUNCTION static void carry(const Team& team, const Scratch& scratch, Strided<T> from, T* staged, Strided<T> to,
                                    int count) {
    Stepper<T> source(team, from);
    stage(team, staged, count, [&](int /*i*/) { return source.next(); });
    Stepper<T> target(team, to);
    for_striped<items>(team, count, [&](int /*item*/, int i) { target.next() = staged[scratch.tags[i] & 0xffff]; });
  }

  TESSEL_FUNCTION static Item load(const Scratch& scratch, int i) {
    Item item;
    item.key.value = scratch.keys[i];
    item.tag = tagged ? scratch.tags[i] : 0;
    return item;
  }

  /// By value: a choice between two references would put both in memory.
  TESSEL_FUNCTION static Item either(bool first, Item a, const Item b) {
    if (!first) {
      a.key.value = b.key.value;
      a.tag = b.tag;
    }
    return a;
  }

  TESSEL_FUNCTION static void store(Scratch& scratch, int i, const Item& item) {
    scratch.keys[i] = item.key.value;
    if constexpr (tagged) {
      scratch.tags[i] = item.tag;
    }
  }

  /// Whether an item goes before one that now lies before it.
  TESSEL_FUNCTION static bool goes_before(const Order& order, const Item& later, const Item& earlier) {
    return (TagKind != Tags::segments || (later.tag ^ earlier.tag) < (1U << 16)) &&
           order.before(later.key.value, earlier.key.value);
  }

  /// Swaps of neighbours keep equal keys in order, and lose no item whatever the comparator says. Returns whether
  /// any was made. Bit i of `joined` says that items i and i + 1 exist, and are in one segment.
  TESSEL_FUNCTION static bool sort_own(const Order& order, Item (&own)[items], u32 joined) {
    int phases = 0;
    TESSEL_UNROLL_BY(1)
    for (bool exchanged = true; exchanged && 2 * phases < items; phases += exchanged ? 1 : 0) {
      exchanged = false;
      TESSEL_UNROLL
      for (int step = 0; step < items - 1; ++step) {
        const int i = step < items / 2 ? 2 * step : 2 * (step - items / 2) + 1;  // the even places, then the odd
        if ((joined >> i & 1) != 0 && order.before(own[i + 1].key.value, own[i].key.value)) {
          swap_values(own[i], own[i + 1]);
          exchanged = true;
        }
      }
    }
    return phases > 0;
  }

  template <class Team>
  TESSEL_FUNCTION static void sync_group(const Team& team, int group_threads) {
    if (group_threads <= team.lanes()) {
      team.sync_lanes();  // the group's stores come before its loads, and those before its next stores
    } else {
      team.barrier();  // the same, for a group of several warps
    }
  }

  /// Each group of 2 * width threads merges its two runs from scratch into registers. If `shifted`, groups start half a
  /// group later. Returns whether this thread's items may have changed.
  template <class Team>
  TESSEL_FUNCTION static bool merge_round(const Team& team, Scratch& scratch, const Order& order, Item (&own)[items],
                                          int width, bool shifted, int count) {
    const int first = team.rank() * items;
    const int shift = shifted ? width : 0;
    const int begin = (((team.rank() + shift) & -(2 * width)) - shift) * items;
    const int middle = min(begin + width * items, count);
    const int end = min(middle + width * items, count);
    sync_group(team, shifted ? threads : 2 * width);

    // Where the thread starts and ends in the first run.
    int split = min(first, middle);
    int next_split = min(first + items, middle);
    const bool moves = first < end && begin >= 0 && middle < end &&
                       (first < middle ? goes_before(order, load(scratch, middle), own[items - 1])
                                       : goes_before(order, own[0], load(scratch, middle - 1)));
    if (moves) {
      split = begin + merge_path(first - begin, middle - begin, end - middle, [&](int j, int i) {
                return goes_before(order, load(scratch, middle + j), load(scratch, begin + i));
              });
      next_split = merge_own(scratch, order, own, split, middle, middle + first - split, end);
    }
    if constexpr (!Order::trusted) {
      scratch.splits[team.rank()] = static_cast<u16>(split);
    }
    sync_group(team, shifted ? threads : 2 * width);
    // If each thread ended where the next began, every item was taken once.
    if (!Order::trusted && first + items < end && scratch.splits[team.rank() + 1] != next_split) {
      store_relaxed(&scratch.contradicted, 1U);
    }
    return moves;
  }

  /// Takes the next items of the runs [a, a_end) and [b, b_end), and returns where that leaves the first.
  TESSEL_FUNCTION static int merge_own(const Scratch& scratch, const Order& order, Item (&own)[items], int a, int a_end,
                                       int b, int b_end) {
    Item a_head = load(scratch, min(a, a_end - 1));
    Item b_head = load(scratch, min(b, b_end - 1));
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      const bool takes_b = b < b_end && (a >= a_end || goes_before(order, b_head, a_head));
      const Item next = load(scratch, min((takes_b ? b : a) + 1, b_end - 1));
      own[i] = either(takes_b, b_head, a_head);
      a_head = either(takes_b, a_head, next);
      b_head = either(takes_b, next, b_head);
      a += takes_b ? 0 : 1;
      b += takes_b ? 1 : 0;
      optimisation_barrier(a);  // or the compiler keeps sums of them that cost more than they save
      optimisation_barrier(b);
    }
    return a;
  }
};

}  // namespace tessel::detail::sort
