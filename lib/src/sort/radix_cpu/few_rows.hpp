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

/// For 4 to 8 contiguous rows with keys of 4 bytes. One vector has the first four and one the last, and each lane
/// counts the keys below its own, with no branch. Returns false, having done nothing, if two keys tie.
template <class Order, class Value>
[[gnu::always_inline]] inline bool rank_in_two_vectors(const Order order, const Rows<u32, Value> rows, int size) {
  using Four = int __attribute__((vector_size(16)));
  const Rows<u32, Value> ends[2] = {rows, rows.from(size - 4)};
  Four own[2];
  for (int end = 0; end < 2; ++end) {
    const auto at = [&](int i) { return static_cast<int>(order.ordinal(ends[end].keys[i]) ^ FloatFormat<u32>::sign); };
    own[end] = Four{at(0), at(1), at(2), at(3)};
  }
  const Four places[2] = {{0, 1, 2, 3}, Four{0, 1, 2, 3} + (size - 4)};
  const Four is_new = places[1] > 3;
  const Four others[2] = {own[0], is_new != 0 ? own[1] : Four{} + INT32_MAX};
  Four ranks[2] = {};
  for (const Four& other : others) {
    for (int i = 0; i < 4; ++i) {
      const Four each{other[i], other[i], other[i], other[i]};
      ranks[0] -= own[0] > each;
      ranks[1] -= own[1] > each;
    }
  }
  using Two = u64 __attribute__((vector_size(16)));
  const auto sums = Two(ranks[0] + (ranks[1] & is_new));
  if (const u64 both = sums[0] + sums[1]; static_cast<int>(both + (both >> 32)) != size * (size - 1) >> 1) {
    return false;  // keys that tie share the lowest of their ranks
  }
  if (const auto moves = Two((ranks[0] ^ places[0]) | (ranks[1] ^ places[1])); (moves[0] | moves[1]) != 0) {
    Row<u32, Value> held[8];
    for (int k = 0; k < 8; ++k) {
      held[k] = get_row(ends[k / 4], k % 4);
    }
    for (int k = 0; k < 8; ++k) {
      set_row(rows, static_cast<u32>(ranks[k / 4][k % 4]), held[k]);
    }
  }
  return true;
}

template <class Order, class Key, class Value>
[[gnu::always_inline]] inline void sort_few_rows(const Order order, const Rows<Key, Value> rows, i64 size) {
  if (size >= tuning::cpu::least_ranked_rows) {
    rank_sort(order, Rows<Key, Value>(rows), static_cast<int>(size));
  } else if (rows.keys.stride == 1 && rows.values.stride == 1) {
    const Rows<Key, Value> contiguous{{rows.keys.data}, {rows.values.data}};
    if constexpr (sizeof(Key) == 4) {
      if (size >= 4 && size <= 8 && rank_in_two_vectors(order, contiguous, static_cast<int>(size))) {
        return;
      }
    }
    insertion_sort(order, contiguous, size);
  } else {
    insertion_sort(order, rows, size);
  }
}

}  // namespace tessel::detail::sort
