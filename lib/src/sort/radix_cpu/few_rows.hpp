// Stable sorts of up to tuning::cpu::insertion_rows rows, in place.
#pragma once

#include <algorithm>

#include "backend/fma_target.hpp"
#include "backend/vector_loop.hpp"
#include "sort/radix_cpu/rows.hpp"

namespace tessel::detail::sort {

template <class Order, class Key, class Value>
[[gnu::always_inline]] inline void insertion_sort(const Order order, const Rows<Key, Value> rows, i64 size) {
  for (i64 i = 1; i < size; ++i) {
    const Row<Key, Value> row = get_row(rows, i);
    const Key ordinal = order.ordinal(row.key);
    i64 place = i;
    for (; place > 0 && ordinal < order.ordinal(rows.keys[place - 1]); --place) {
      set_row(rows, place, get_row(rows, place - 1));
    }
    set_row(rows, place, row);
  }
}

/// Each row counts those that go before it, in vectors, and so mispredicts no branch.
template <class Order, class Key, class Value>
[[gnu::noinline]] void rank_sort(const Order order, const Rows<Key, Value>& rows, int size) {
  constexpr int most = tuning::cpu::insertion_rows;
  Row<Key, Value> held[most];
  alignas(64) Key ordinals[most] = {};
  alignas(64) Key ranks[most] = {};
  for (int i = 0; i < size; ++i) {
    held[i] = get_row(rows, i);
    ordinals[i] = order.ordinal(held[i].key);
  }
  if (std::is_sorted(ordinals, ordinals + size)) {
    return;
  }
  simd::with_widest_vectors([&ordinals, &ranks, size] {
    Key before[most] = {};
    for (int j = 0; j < size; ++j) {
      const Key other = ordinals[j];
      TESSEL_VECTOR_LOOP
      for (Key i = 0; i < most; ++i) {
        before[i] += static_cast<Key>(other < ordinals[i]) |
                     (static_cast<Key>(other == ordinals[i]) & static_cast<Key>(static_cast<Key>(j) < i));
      }
    }
    std::copy_n(before, most, ranks);
  });
  for (int i = 0; i < size; ++i) {
    set_row(rows, static_cast<i64>(ranks[i]), held[i]);
  }
}

template <class Order, class Key, class Value>
[[gnu::always_inline]] inline void sort_few_rows(const Order order, const Rows<Key, Value> rows, i64 size) {
  if (size >= tuning::cpu::least_ranked_rows) {
    rank_sort(order, Rows<Key, Value>(rows), static_cast<int>(size));
  } else if (rows.keys.stride == 1 && rows.values.stride == 1) {
    insertion_sort(order, Rows<Key, Value>{{rows.keys.data}, {rows.values.data}}, size);
  } else {
    insertion_sort(order, rows, size);
  }
}

}  // namespace tessel::detail::sort
