// Sorts one bucket of the CPU's radix sort on one thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tessel/detail/sort/tuning.hpp>
#include <utility>

#include "sort/radix_cpu/msd_partition.hpp"
#include "sort/radix_cpu/rows.hpp"

namespace tessel::detail::sort {

/// Splits a bucket by its leading bits until the parts fit the cache, then sorts each in scratch by its next bits,
/// least significant first. Each row goes through main memory about twice, whatever the width of its key.
template <class Order, class Value>
class BucketSorter {
  using Key = typename Order::Bits;
  using Table = Rows<Key, Value>;
  static constexpr int max_bins = 1 << tuning::cpu::max_digit_bits;
  /// More passes would mostly order bits that tell no two rows of a cached bucket apart.
  static constexpr int max_passes = 2;

 public:
  static constexpr i64 cached_rows = tuning::cpu::cached_bytes / row_bytes<Key, Value>;

  /// A bucket that is split is not in scratch, so the two uses share it.
  union Scratch {
    struct {
      Key keys[2][cached_rows];
      Value values[2][has_values<Value> ? cached_rows : 1];
      u32 cursors[max_bins];
    } cached;
    typename MsdPartition<Order, Value>::Scratch split;
  };

  BucketSorter(Order order, const Buffers<Key, Value>& buffers, void* scratch)
      : order_(order), buffers_(buffers), scratch_(*static_cast<Scratch*>(scratch)) {}

  /// Leaves the bucket sorted, in the primary buffer.
  void sort(const Bucket& bucket) const {  // NOLINT(misc-no-recursion): each level uses up key bits
    if (bucket.size <= tuning::cpu::insertion_rows) {
      buffers_.copy_to_primary(bucket);
      insertion_sort(buffers_.primary_of(bucket), bucket.size);
    } else if (bucket.size <= cached_rows) {
      sort_in_scratch(bucket);
    } else {
      split(bucket);
    }
  }

 private:
  void insertion_sort(const Table& rows, i64 size) const {
    for (i64 i = 1; i < size; ++i) {
      const Row<Key, Value> row = get_row(rows, i);
      const Key ordinal = order_.ordinal(row.key);
      i64 place = i;
      for (; place > 0 && ordinal < order_.ordinal(rows.keys[place - 1]); --place) {
        set_row(rows, place, get_row(rows, place - 1));
      }
      set_row(rows, place, row);
    }
  }

  void split(const Bucket& bucket) const {  // NOLINT(misc-no-recursion)
    const MsdPartition<Order, Value> partition(order_, buffers_, bucket);
    BinTable table;
    const Digit digit =
        partition.find_digit([&](Digit guess) { return partition.count(guess, 0, bucket.size, table); });
    if (digit.bits == 0) {
      buffers_.copy_to_primary(bucket);
      return;
    }
    counts_to_starts(&table, 1, digit);
    partition.scatter(digit, 0, bucket.size, table, scratch_.split);
    for (int bin = 0; bin < digit.bins(); ++bin) {
      sort(bucket.part(table, bin));
    }
  }

  [[nodiscard]] Table cached_table(int buffer) const {
    return {{scratch_.cached.keys[buffer]}, {scratch_.cached.values[buffer]}};
  }

  void sort_in_scratch(const Bucket& bucket) const {  // NOLINT(misc-no-recursion)
    const auto size = static_cast<int>(bucket.size);
    copy_rows(buffers_.source_of(bucket), cached_table(0), size);
    const Key* const keys = scratch_.cached.keys[0];
    const int varying = bit_length(differing_bits(keys, size));
    if (varying == 0) {
      buffers_.copy_to_primary(bucket);
      return;
    }

    // A table of counts is worth clearing and summing only if it is not much longer than the bucket.
    const int widest = std::min(tuning::cpu::max_digit_bits, bit_length(static_cast<u64>(size)));
    const int sorted_bits = std::min(varying, max_passes * widest);
    const int rest = varying - sorted_bits;
    const Digit low{rest, sorted_bits > widest ? sorted_bits / 2 : 0};
    const Digit high{rest + low.bits, sorted_bits - low.bits};
    int buffer = 0;
    if (low.bits > 0) {
      scatter_in_scratch(buffer++, size, low);
    }
    scatter_in_scratch(buffer++, size, high);
    copy_rows(cached_table(buffer % 2), buffers_.primary_of(bucket), size,
              rest > 0 ? Copy::cached : buffers_.final_copy);
    if (rest > 0) {
      sort_ties(bucket, rest);
    } else {
      simd::finish_streaming();
    }
  }

  Key differing_bits(const Key* keys, int size) const {
    const Order order = order_;
    const Key first = order.ordinal(keys[0]);
    Key differing = 0;
    for (int i = 0; i < size; ++i) {
      differing |= order.ordinal(keys[i]) ^ first;
    }
    return differing;
  }

  /// A counting sort by one digit, from one buffer in scratch to the other.
  void scatter_in_scratch(int buffer, int size, Digit digit) const {
    const Order order = order_;
    const Table from = cached_table(buffer);
    const Table to = cached_table(1 - buffer);
    u32* const cursors = scratch_.cached.cursors;
    std::fill_n(cursors, digit.bins(), 0);
    for_each_read_ahead(
        size, [=](i64 i) { return digit.of(order.ordinal(from.keys[i])); }, [=](u32 bin) { ++cursors[bin]; });
    u32 start = 0;
    for (int bin = 0; bin < digit.bins(); ++bin) {
      start += std::exchange(cursors[bin], start);
    }
    for_each_read_ahead(
        size,
        [=](i64 i) {
          const Row<Key, Value> row = get_row(from, i);
          return std::pair(row, cursors[digit.of(order.ordinal(row.key))]++);
        },
        [=](const auto& placed) { set_row(to, placed.second, placed.first); });
  }

  /// The bucket is in the primary buffer, and sorted by all but its last `rest` bits. Sorts each run of rows that agree
  /// on the others.
  void sort_ties(const Bucket& bucket, int rest) const {  // NOLINT(misc-no-recursion)
    const Order order = order_;
    const Strided<Key> keys = buffers_.primary_of(bucket).keys;
    const auto tied = [&](i64 a, i64 b) { return (order.ordinal(keys[a]) ^ order.ordinal(keys[b])) >> rest == 0; };
    for (i64 end = 1; end < bucket.size; ++end) {
      const i64 begin = end - 1;
      if (tied(begin, end)) {
        while (end < bucket.size && tied(begin, end)) {
          ++end;
        }
        sort({bucket.begin + begin, end - begin, /*in_primary=*/true});
      }
    }
  }

  Order order_;
  Buffers<Key, Value> buffers_;
  Scratch& scratch_;
};

}  // namespace tessel::detail::sort
