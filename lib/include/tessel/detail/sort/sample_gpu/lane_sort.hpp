// Sorts short segments of numbers in registers, each by a group of lanes, with Batcher's bitonic network.
//
// A network is not stable. Where that could show, a key's place is packed below its ordinal, so that none tie.
#pragma once

#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>

namespace tessel::detail::sort {

template <class Order, class Value>
struct LaneSort {
  using Key = typename Order::Key;
  static constexpr bool tagged = has_values<Value> || !Order::invertible;
  static constexpr bool suits = Order::trusted && (!tagged || sizeof(Key) <= 4);
  using Item = std::conditional_t<(tagged ? sizeof(Key) <= 2 : sizeof(Key) <= 4), u32, u64>;
  static constexpr int place_bits = tagged ? 4 * sizeof(Item) : 0;
  static constexpr int items = tuning::lane_sort_items;
  static constexpr int most_rows = min_lanes * items;
  /// A lane's items are an odd number of words after those of the lane before.
  static constexpr int staged_items = items + 1;

  /// Each of some segments takes 2^this many lanes.
  TESSEL_FUNCTION static int width_bits(int longest) { return ceil_log2((longest + items - 1) / items); }

  /// All lanes call it, and each group of `width` passes its own rows. `staged` has room for the warp's items.
  template <class Team>
  TESSEL_FUNCTION static void sort(const Team& team, Item* staged, const Order& order, const Rows<Key, Value>& rows,
                                   int count, int width) {
    int member = team.lane() & (width - 1);
    Item own[items];
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      const int place = i * width + member;
      own[i] = place < count ? Item{order.ordinal(rows.keys[place])} << place_bits | (tagged ? place : 0) : ~Item{0};
    }
    sort_items(team, own, width);
    optimisation_barrier(member);  // or the addresses are kept from the loads, and spill
    optimisation_barrier(width);

    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      staged[team.lane() * staged_items + i] = own[i];
    }
    team.sync_lanes();  // the items are staged before other lanes take them, so that stores are to neighbours
    Key keys[items] = {};
    Value values[items] = {};
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      if (const u32 place = i * width + member; place < static_cast<u32>(count)) {
        fetch(order, rows, staged[(team.lane() - member) * staged_items + place + place / items], keys[i], values[i]);
      }
    }
    team.sync_lanes();  // rows and items are read before they are replaced
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      if (const int place = i * width + member; place < count) {
        rows.keys[place] = keys[i];
        if constexpr (has_values<Value>) {
          rows.values[place] = values[i];
        }
      }
    }
  }

 private:
  TESSEL_FUNCTION static void fetch(const Order& order, const Rows<Key, Value>& rows, Item item, Key& key,
                                    [[maybe_unused]] Value& value) {
    [[maybe_unused]] const auto place = static_cast<u16>(item);
    if constexpr (Order::invertible) {
      key = order.key_of(static_cast<Key>(item >> place_bits));
    } else {
      key = rows.keys[place];
    }
    if constexpr (has_values<Value>) {
      value = rows.values[place];
    }
  }

  /// Orders each pair of a lane's items whose numbers differ by the bits of `Mask`.
  template <int Mask>
  TESSEL_FUNCTION static void order_pairs(Item (&own)[items]) {
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      if (i < (i ^ Mask)) {
        const Item low = min(own[i], own[i ^ Mask]);
        own[i ^ Mask] = max(own[i], own[i ^ Mask]);
        own[i] = low;
      }
    }
  }

  /// The same across lanes. The lower of the two keeps the lesser item.
  template <int Mask, class Team>
  TESSEL_FUNCTION static void order_across(const Team& team, Item (&own)[items], int lane_mask) {
    const int other = team.lane() ^ lane_mask;
    Item theirs[items];
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      theirs[i] = team.shuffle(own[i ^ Mask], other);
    }
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      own[i] = (theirs[i] < own[i]) == (team.lane() < other) ? theirs[i] : own[i];
    }
  }

  /// Two sorted runs are merged by ordering one against the mirror of the other, and then at halving distances.
  template <class Team>
  TESSEL_FUNCTION static void sort_items(const Team& team, Item (&own)[items], int width) {
    static_assert(items == 8);
    order_pairs<1>(own);
    order_pairs<3>(own);
    order_pairs<1>(own);
    order_pairs<7>(own);
    TESSEL_UNROLL_BY(1)
    for (int span = 2;; span *= 2) {
      order_pairs<2>(own);
      order_pairs<1>(own);
      if (span > width) {
        return;
      }
      order_across<7>(team, own, span - 1);
      TESSEL_UNROLL_BY(1)
      for (int distance = span / 4; distance > 0; distance /= 2) {
        order_across<0>(team, own, distance);
      }
      order_pairs<4>(own);
    }
  }
};

}  // namespace tessel::detail::sort
