// Sorts one bucket of the CPU's radix sort on one thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tessel/detail/sort/tuning.hpp>
#include <utility>

#include "backend/fma_target.hpp"
#include "sort/radix_cpu/close_order.hpp"
#include "sort/radix_cpu/few_rows.hpp"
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
      u32 cursors[max_passes][max_bins];
    } cached;
    typename MsdPartition<Order, Value>::Scratch split;
  };

  BucketSorter(Order order, const Buffers<Key, Value>& buffers, void* scratch)
      : order_(order), buffers_(buffers), scratch_(*static_cast<Scratch*>(scratch)) {}

  /// Leaves the bucket sorted, in the primary buffer.
  void sort(const Bucket& bucket) const {  // NOLINT(misc-no-recursion): each level uses up key bits
    if (bucket.size <= tuning::cpu::insertion_rows) {
      buffers_.copy_to_primary(bucket);
      sort_few_rows(order_, buffers_.primary_of(bucket), bucket.size);
    } else if (bucket.size <= cached_rows) {
      sort_in_scratch(bucket);
    } else {
      split(bucket);
    }
  }

 private:
  template <class, class>
  friend class BucketSorter;

  void split(const Bucket& bucket) const {  // NOLINT(misc-no-recursion)
    const MsdPartition<Order, Value> partition(order_, buffers_, bucket);
    BinTable table;
    const auto digit = partition.find_digit(
        [&](const auto& guess) { return partition.count(guess, 0, bucket.size, table, scratch_.split); });
    if (digit.bins() == 1) {
      buffers_.copy_to_primary(bucket);
      return;
    }
    counts_to_starts(&table, 1, digit.bins());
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
    if constexpr (Order::invertible) {
      sort_copy(bucket, order_, range_of(order_, size));
    } else {
      // Numbers of one sign are in the order of their bits, or its reverse, which takes fewer steps.
      const Range bits = range_of(IntegerOrder<Key>{0}, size);
      constexpr Key sign = FloatFormat<Key>::sign;
      if ((bits.least ^ bits.most) >= sign || (bits.most & ~sign) > FloatFormat<Key>::infinity ||
          (bits.least & ~sign) == 0) {
        sort_near_zero(bucket, CloseOrder<Key>::of(order_, scratch_.cached.keys[0], size));
      } else if ((bits.least ^ order_.flip) < sign) {
        sort_copy(bucket, IntegerOrder<Key>{0}, bits);
      } else {
        sort_copy(bucket, IntegerOrder<Key>{~Key{0}}, {~bits.most, ~bits.least});
      }
    }
  }

  /// If the keys can be had back from their ordinals, those are sorted in their place, as integers.
  template <class Close>
  void sort_near_zero(const Bucket& bucket, const Close close) const {  // NOLINT(misc-no-recursion)
    const Key least = Close::sign - close.reach;
    const Key most = Close::sign + close.reach;
    if (!close.is_invertible) {
      sort_copy(bucket, close, {least, most});
      return;
    }
    using OfIntegers = BucketSorter<IntegerOrder<Key>, Value>;
    static_assert(sizeof(typename OfIntegers::Scratch) <= sizeof(Scratch));
    Buffers<Key, Value> buffers = buffers_;
    buffers.final_copy = Copy::cached;
    replace_each({scratch_.cached.keys[0]}, bucket.size, [close](Key key) { return close.ordinal(key); });
    OfIntegers({0}, buffers, &scratch_).sort_copy(bucket, IntegerOrder<Key>{0}, {least, most});
    replace_each(buffers.primary_of(bucket).keys, bucket.size, [close](Key ordinal) { return close.key_of(ordinal); });
  }

  template <class Replace>
  static void replace_each(const Strided<Key> keys, i64 size, const Replace replace) {
    simd::with_widest_vectors([keys, size, replace] {
      const Replace own = replace;  // which no store can alias
      const Strided<Key> all = keys;
      for (i64 i = 0, end = size; i < end; ++i) {
        all[i] = own(all[i]);
      }
    });
  }

  struct Range {
    Key least;
    Key most;
  };

  template <class AnyOrder>
  [[nodiscard]] Range range_of(const AnyOrder order, int size) const {
    Range range{};
    simd::with_widest_vectors([&range, order, size, keys = scratch_.cached.keys[0]] {
      Key least = order.ordinal(keys[0]);
      Key most = least;
      for (int i = 0; i < size; ++i) {
        least = min(least, order.ordinal(keys[i]));
        most = max(most, order.ordinal(keys[i]));
      }
      range = {least, most};
    });
    return range;
  }

  /// Sorts the bucket's copy in scratch by the leading bits of each key's distance from the least.
  template <class AnyOrder>
  void sort_copy(const Bucket& bucket, const AnyOrder order, const Range range) const {  // NOLINT(misc-no-recursion)
    const auto size = static_cast<int>(bucket.size);
    const int varying = bit_length(static_cast<Key>(range.most - range.least));
    if (varying == 0) {
      buffers_.copy_to_primary(bucket);
      return;
    }
    const auto distance = [order, least = range.least](Key key) -> Key { return order.ordinal(key) - least; };

    // A table of counts is worth clearing and summing only if it is not much longer than the bucket. Beyond 9 bits, the
    // ties that a shorter one leaves cost less.
    const int length = bit_length(static_cast<u64>(size));
    const int widest = std::min(tuning::cpu::max_digit_bits, length > 9 ? length - 1 : length);
    const int sorted_bits = std::min(varying, max_passes * widest);
    const int rest = varying - sorted_bits;
    const Digit low{rest, sorted_bits > widest ? sorted_bits / 2 : 0};
    const Digit high{rest + low.bits, sorted_bits - low.bits};
    const int buffer = low.bits > 0 ? 0 : 1;
    if (low.bits > 0) {
      find_starts<2>(size, distance, {high, low});
      scatter_in_scratch(0, size, distance, low, 1);
    } else {
      find_starts<1>(size, distance, {high});
    }
    scatter_in_scratch(1 - buffer, size, distance, high, 0);
    copy_rows(cached_table(buffer), buffers_.primary_of(bucket), size, rest > 0 ? Copy::cached : buffers_.final_copy);
    if (rest > 0) {
      sort_ties(bucket, [distance, rest](Key key) { return distance(key) >> rest; });
    } else {
      simd::finish_streaming();
    }
  }

  /// Leaves where each bin of each digit starts. The first digit is the longest.
  template <int Passes, class Distance>
  void find_starts(int size, const Distance distance, const std::array<Digit, Passes> digits) const {
    const auto cursors = scratch_.cached.cursors;
    const Key* const keys = scratch_.cached.keys[0];
    for (int pass = 0; pass < Passes; ++pass) {
      std::fill_n(cursors[pass], digits[0].bins(), 0);
    }
    for_each_read_ahead(
        size, [=](i64 i) { return distance(keys[i]); },
        [=](Key own) {
          for (int pass = 0; pass < Passes; ++pass) {
            ++cursors[pass][digits[pass].of(own)];
          }
        });
    u32 starts[Passes] = {};
    for (int bin = 0; bin < digits[0].bins(); ++bin) {
      for (int pass = 0; pass < Passes; ++pass) {
        starts[pass] += std::exchange(cursors[pass][bin], starts[pass]);
      }
    }
  }

  /// Moves the rows to their bins, from one buffer in scratch to the other.
  template <class Distance>
  void scatter_in_scratch(int buffer, int size, const Distance distance, const Digit digit, int table) const {
    u32* const cursors = scratch_.cached.cursors[table];
    const Table from = cached_table(buffer);
    const Table to = cached_table(1 - buffer);
    for_each_read_ahead(
        size,
        [=](i64 i) {
          const Row<Key, Value> row = get_row(from, i);
          return std::pair(row, cursors[digit.of(distance(row.key))]++);
        },
        [=](const auto& placed) { set_row(to, placed.second, placed.first); });
  }

  /// The bucket is in the primary buffer, and sorted by leading(key). Sorts each run of rows that agree on that.
  template <class Leading>
  void sort_ties(const Bucket& bucket, const Leading leading) const {  // NOLINT(misc-no-recursion)
    const Strided<Key> keys = buffers_.primary_of(bucket).keys;
    for (i64 end = 1; (end = next_tie(keys, end, bucket.size, leading)) < bucket.size;) {
      const i64 begin = end - 1;
      while (end < bucket.size && leading(keys[end]) == leading(keys[begin])) {
        ++end;
      }
      sort({bucket.begin + begin, end - begin, /*in_primary=*/true});
    }
  }

  /// The first row from `first` on that ties with the one before it, or `size`. Most blocks have none, as vectors show.
  template <class Leading>
  static i64 next_tie(const Strided<Key> keys, i64 first, i64 size, const Leading leading) {
    constexpr int block = 32;
    if (keys.stride == 1) {
      simd::with_widest_vectors([&first, size, leading, data = keys.data] {
        i64 row = first;
        for (Key ties = 0; row + block <= size; row += block) {
          TESSEL_VECTOR_LOOP
          for (int i = 0; i < block; ++i) {
            ties |= leading(data[row + i]) == leading(data[row + i - 1]) ? 1 : 0;
          }
          if (ties != 0) {
            break;
          }
        }
        first = row;
      });
    }
    while (first < size && leading(keys[first]) != leading(keys[first - 1])) {
      ++first;
    }
    return first;
  }

  Order order_;
  Buffers<Key, Value> buffers_;
  Scratch& scratch_;
};

}  // namespace tessel::detail::sort
