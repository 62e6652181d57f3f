// Moves rows (a key, and its value if there is one) for the CPU's radix sort.
#pragma once

#include <array>
#include <cstring>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>

#include "backend/stream_copy.hpp"

namespace tessel::detail::sort {

template <class Key, class Value>
inline constexpr i64 row_bytes = sizeof(Key) + (has_values<Value> ? sizeof(Value) : 0);

template <class Key, class Value>
struct Row {
  Key key;
  Value value;
};

template <class Key, class Value>
Row<Key, Value> get_row(const Rows<Key, Value>& rows, i64 i) {
  return {rows.keys[i], has_values<Value> ? rows.values[i] : Value{}};
}

template <class Key, class Value>
void set_row(const Rows<Key, Value>& rows, i64 i, const Row<Key, Value>& row) {
  rows.keys[i] = row.key;
  if constexpr (has_values<Value>) {
    rows.values[i] = row.value;
  }
}

/// Calls use(read(i)) for each i below n, in order. Reading a few ahead of the stores that `use` makes lets the steps
/// overlap: the compiler must assume that those stores change what is read.
template <class Read, class Use>
[[gnu::always_inline]] inline void for_each_read_ahead(i64 n, const Read& read, const Use& use) {
  i64 i = 0;
  for (; i + 4 <= n; i += 4) {
    const auto first = read(i);
    const auto second = read(i + 1);
    const auto third = read(i + 2);
    const auto fourth = read(i + 3);
    use(first);
    use(second);
    use(third);
    use(fourth);
  }
  for (; i < n; ++i) {
    use(read(i));
  }
}

/// A streamed copy bypasses the cache, and must be followed by simd::finish_streaming.
enum class Copy { cached, streamed };

template <class T>
void copy_elements(Strided<T> from, Strided<T> to, i64 n, Copy copy = Copy::cached) {
  if (from.stride != 1 || to.stride != 1) {
    for (i64 i = 0; i < n; ++i) {
      to[i] = from[i];
    }
  } else if (copy == Copy::streamed) {
    simd::stream_copy(to.data, from.data, n * sizeof(T));
  } else {
    std::memcpy(to.data, from.data, n * sizeof(T));
  }
}

template <class Key, class Value>
void copy_rows(const Rows<Key, Value>& from, const Rows<Key, Value>& to, i64 n, Copy copy = Copy::cached) {
  copy_elements(from.keys, to.keys, n, copy);
  if constexpr (has_values<Value>) {
    copy_elements(from.values, to.values, n, copy);
  }
}

/// How to write output of this many rows in all.
template <class Key, class Value>
Copy copy_for(i64 rows) {
  return rows * row_bytes<Key, Value> > tuning::cpu::streamed_above_bytes ? Copy::streamed : Copy::cached;
}

/// A number for each bin of a partition: its count, then its next row, and at last its end.
using BinTable = std::array<i64, 1 << tuning::cpu::max_digit_bits>;

/// Rows that belong in [begin, begin + size) of the result, but are not sorted yet.
struct Bucket {
  i64 begin;
  i64 size;
  /// Whether they are in the caller's arrays, or at the same place in the alternate ones.
  bool in_primary;

  /// One bin of this bucket after a partition, which moved it to the other arrays.
  [[nodiscard]] Bucket part(const BinTable& ends, int bin) const {
    const i64 first = bin == 0 ? 0 : ends[bin - 1];
    return {begin + first, ends[bin] - first, !in_primary};
  }
};

template <class Key, class Value>
struct Buffers {
  Rows<Key, Value> primary;
  Rows<Key, Value> alternate;
  /// How finished buckets are written.
  Copy final_copy;

  [[nodiscard]] Rows<Key, Value> primary_of(const Bucket& bucket) const { return primary.from(bucket.begin); }
  [[nodiscard]] Rows<Key, Value> source_of(const Bucket& bucket) const {
    return (bucket.in_primary ? primary : alternate).from(bucket.begin);
  }
  [[nodiscard]] Rows<Key, Value> target_of(const Bucket& bucket) const {
    return (bucket.in_primary ? alternate : primary).from(bucket.begin);
  }

  void copy_to_primary(const Bucket& bucket) const {
    if (!bucket.in_primary) {
      copy_rows(source_of(bucket), primary_of(bucket), bucket.size);
    }
  }
};

}  // namespace tessel::detail::sort
