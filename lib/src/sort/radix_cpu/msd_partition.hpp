// A stable partition of a bucket by the leading bits on which its keys differ. One thread or many may run it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tessel/detail/sort/tuning.hpp>
#include <utility>

#include "sort/radix_cpu/digits.hpp"
#include "sort/radix_cpu/rows.hpp"

namespace tessel::detail::sort {

/// Turns the counts of consecutive shares of a bucket into the row at which each share's part of each bin starts.
inline void counts_to_starts(BinTable* tables, int shares, int bins) {
  i64 start = 0;
  for (int bin = 0; bin < bins; ++bin) {
    for (int share = 0; share < shares; ++share) {
      start += std::exchange(tables[share][bin], start);
    }
  }
}

template <class Order, class Value>
class MsdPartition {
  using Key = typename Order::Bits;
  static constexpr int max_bins = 1 << tuning::cpu::max_digit_bits;
  // A power of two of rows, and at least a cache line of the keys and of the values.
  static constexpr int burst = max<int>(tuning::cpu::burst_bytes >> ceil_log2(row_bytes<Key, Value>),
                                        64 / (has_values<Value> ? min(sizeof(Key), sizeof(Value)) : sizeof(Key)));
  static constexpr int ring = 2 * burst;

 public:
  using Split = std::conditional_t<Order::invertible, Digit, SampledDigit>;

  /// Rows wait here until their bin has a burst of them. Written one by one, bins of equal size would evict each
  /// other from the same cache sets. A bin has a ring of two bursts, because rows get their slots a few ahead.
  struct Scratch {
    Key keys[max_bins * ring];
    Value values[has_values<Value> ? max_bins * ring : 1];
    u32 arrived[max_bins];
    u16 table[Split::table_size];
  };

  MsdPartition(Order order, const Buffers<Key, Value>& buffers, const Bucket& bucket)
      : order_(order), from_(buffers.source_of(bucket)), to_(buffers.target_of(bucket)), size_(bucket.size) {}

  /// Finds the digit to split by, which has one bin if all keys tie. `count_all(digit)` must count the whole bucket and
  /// return its differing bits; it is called last with the digit found, and seldom twice.
  template <class CountAll>
  Split find_digit(const CountAll& count_all) const {
    const Key first = order_.ordinal(from_.keys[0]);
    Key sampled = 0;
    for (int i = 1; i <= tuning::cpu::sample_size; ++i) {
      sampled |= order_.ordinal(from_.keys[(size_ - 1) / tuning::cpu::sample_size * i]) ^ first;
    }
    Split digit = leading_digit(sampled);
    if (const Key differing = count_all(digit); bit_length(differing) != bit_length(sampled)) {
      digit = leading_digit(differing);
      count_all(digit);
    }
    return digit;
  }

  /// Counts rows [begin, begin + size) by digit, and returns the bits in which they differ from the bucket's first.
  Key count(const Split& digit, i64 begin, i64 size, BinTable& counts, Scratch& scratch) const {
    const auto bin_of = digit.binning(scratch.table);
    const Order order = order_;
    const Strided<Key> keys = from_.keys.from(begin);
    const Key first = order.ordinal(from_.keys[0]);
    std::fill_n(counts.begin(), digit.bins(), 0);
    Key differing = 0;
    for_each_read_ahead(
        size, [=](i64 i) { return order.ordinal(keys[i]); },
        [&](Key ordinal) {
          differing |= ordinal ^ first;
          ++counts[bin_of(ordinal)];
        });
    return differing;
  }

  /// Moves rows [begin, begin + size) to their bins, and advances `cursors` past them.
  void scatter(const Split& digit, i64 begin, i64 size, BinTable& cursors, Scratch& scratch) const {
    const auto bin_of = digit.binning(scratch.table);
    const Order order = order_;
    const Rows<Key, Value> from = from_.from(begin);
    const Rows<Key, Value> waiting{{scratch.keys}, {scratch.values}};
    // Bursts end on aligned addresses of the output, so all but a bin's first and last are whole cache lines.
    const auto phase_of = [this](i64 row) -> u32 {
      return (reinterpret_cast<std::uintptr_t>(to_.keys.data) / sizeof(Key) + row) % burst;
    };
    const auto flush = [&, copy = copy_for<Key, Value>(size_)](u32 burst_slot, u32 filled) {
      i64& cursor = cursors[burst_slot / ring];
      const u32 skipped = phase_of(cursor);
      copy_rows(waiting.from(burst_slot + skipped), to_.from(cursor), filled - skipped, copy);
      cursor += filled - skipped;
    };
    u32* const arrived = scratch.arrived;
    for (int bin = 0; bin < digit.bins(); ++bin) {
      arrived[bin] = phase_of(cursors[bin]);
    }
    for_each_read_ahead(
        size,
        [=](i64 i) {
          const Row<Key, Value> row = get_row(from, i);
          const u32 bin = bin_of(order.ordinal(row.key));
          return std::pair(row, bin * ring + arrived[bin]++ % ring);
        },
        [waiting, &flush](const auto& placed) {
          set_row(waiting, placed.second, placed.first);
          if (__builtin_expect(placed.second % burst == burst - 1, 0)) {
            flush(placed.second - (burst - 1), burst);
          }
        });
    for (int bin = 0; bin < digit.bins(); ++bin) {
      const u32 left = arrived[bin] % burst;
      flush(bin * ring + (arrived[bin] - left) % ring, left);
    }
    simd::finish_streaming();
  }

 private:
  [[nodiscard]] Split leading_digit(Key differing) const {
    const i64 pieces = ceil_div(size_ * row_bytes<Key, Value>, tuning::cpu::bucket_bytes);
    const int wanted = std::clamp(bit_length(pieces - 1), tuning::cpu::min_split_bits, tuning::cpu::max_digit_bits);
    return Split::leading(bit_length(differing), wanted, size_,
                          [this](i64 i) { return order_.ordinal(from_.keys[i]); });
  }

  Order order_;
  Rows<Key, Value> from_;
  Rows<Key, Value> to_;
  i64 size_;
};

}  // namespace tessel::detail::sort
