// The sample sort's base case: a stable top-down merge sort on one thread. Each merge works from both ends at once,
// with no branch that depends on a comparison.
#pragma once

#include <algorithm>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>

namespace tessel::detail::sort {

template <class Key, class Value>
struct PackedRow {
  Key key;
  Value value;

  static PackedRow at(const Rows<Key, Value>& rows, i64 i) { return {rows.keys[i], rows.values[i]}; }
  void put(const Rows<Key, Value>& rows, i64 i) const {
    rows.keys[i] = key;
    rows.values[i] = value;
  }
};

template <class Key>
struct PackedRow<Key, NoValue> {
  Key key;

  static PackedRow at(const Rows<Key, NoValue>& rows, i64 i) { return {rows.keys[i]}; }
  void put(const Rows<Key, NoValue>& rows, i64 i) const { rows.keys[i] = key; }
};

/// Whatever the comparator says, every row is kept.
template <class Order, class Value>
class CpuMergeSort {
  using Key = typename Order::Key;

 public:
  using Row = PackedRow<Key, Value>;
  static constexpr int capacity = tuning::cpu::merged_bytes / sizeof(Row);

  struct Scratch {
    Row rows[2][capacity];
  };

  CpuMergeSort(const Order& order, void* scratch) : order_(order), scratch_(*static_cast<Scratch*>(scratch)) {}

  /// Returns row_at(0), ..., row_at(count - 1) in order, in scratch.
  template <class RowAt>
  const Row* sort_in_scratch(int count, const RowAt& row_at) const {
    for (int i = 0; i < count; ++i) {
      // Not `a = b = row`: at -O3, GCC 12 splits such a loop, and reads the struct b before it has written all of it.
      const Row row = row_at(i);
      scratch_.rows[0][i] = row;
      scratch_.rows[1][i] = row;
    }
    sort_into(scratch_.rows[0], scratch_.rows[1], count);
    return scratch_.rows[1];
  }

  /// Sorts rows from `buffer` into the primary one. If they do not fit scratch, parts that do are merged from one
  /// buffer to the other.
  void sort(const DoubleBuffer<Key, Value>& buffers, int buffer, i64 begin, i64 size) const {
    int merges = ceil_log2(ceil_div(size, capacity));
    for (i64 first = begin; first < begin + size; first += capacity) {
      const Rows<Key, Value> from = buffers[buffer].from(first);
      const Rows<Key, Value> to = buffers[merges].from(first);
      const auto count = static_cast<int>(min<i64>(begin + size - first, capacity));
      const Row* const sorted = sort_in_scratch(count, [&](int i) { return Row::at(from, i); });
      for (int i = 0; i < count; ++i) {
        sorted[i].put(to, i);
      }
    }
    for (i64 run = capacity; merges > 0; run *= 2, --merges) {
      for (i64 first = 0; first < size; first += 2 * run) {
        const Rows<Key, Value> from = buffers[merges].from(begin + first);
        const Rows<Key, Value> to = buffers[merges - 1].from(begin + first);
        merge_forward(
            min(run, size - first), min(2 * run, size - first), [&](i64 i) { return Row::at(from, i); },
            [&](i64 i, const Row& row) { row.put(to, i); });
      }
    }
  }

 private:
  [[nodiscard]] bool goes_before(const Row& later, const Row& earlier) const {
    return order_.before_on_host(later.key, earlier.key);
  }

  /// Both arrays hold the rows. Sorts `to`, and spoils `from`.
  void sort_into(Row* from, Row* to, int count) const {  // NOLINT(misc-no-recursion): halves the count
    if (count <= tuning::cpu::merge_leaf_rows) {
      for (int phase = 0; phase < count; ++phase) {
        for (int i = phase % 2; i + 1 < count; i += 2) {
          const int exchanged = goes_before(to[i + 1], to[i]) ? 1 : 0;
          const Row first = to[i + exchanged];
          to[i + 1] = to[i + 1 - exchanged];
          to[i] = first;
        }
      }
      return;
    }
    const int middle = count / 2;
    sort_into(to, from, middle);
    sort_into(to + middle, from + middle, count - middle);
    if (!goes_before(from[middle], from[middle - 1])) {
      std::copy_n(from, count, to);
    } else if (!merge_from_both_ends(from, to, count)) {
      merge_forward(
          middle, count, [&](i64 i) { return from[i]; }, [&](i64 i, const Row& row) { to[i] = row; });
    }
  }

  /// Merges two halves, half of the output from each end. The two chains of comparisons overlap, and neither can run
  /// off a half. Returns false if they did not meet, which only a comparator that contradicts itself can cause.
  bool merge_from_both_ends(const Row* from, Row* to, int count) const {
    const Row* a = from;
    const Row* b = from + count / 2;
    const Row* a_end = b;
    const Row* b_end = from + count;
    for (int i = 0; i < count / 2; ++i) {
      const bool front_takes_b = goes_before(*b, *a);
      const bool back_takes_a = goes_before(b_end[-1], a_end[-1]);
      to[i] = *(front_takes_b ? b : a);
      to[count - 1 - i] = (back_takes_a ? a_end : b_end)[-1];
      a += 1 - static_cast<int>(front_takes_b);
      b += static_cast<int>(front_takes_b);
      a_end -= static_cast<int>(back_takes_a);
      b_end -= 1 - static_cast<int>(back_takes_a);
    }
    if (a > a_end || b > b_end) {
      return false;
    }
    if (count % 2 == 1) {
      to[count / 2] = *(a < a_end ? a : b);
    }
    return true;
  }

  template <class Get, class Put>
  void merge_forward(i64 middle, i64 end, const Get& get, const Put& put) const {
    for (i64 i = 0, a = 0, b = middle; i < end; ++i) {
      put(i, get(b < end && (a == middle || goes_before(get(b), get(a))) ? b++ : a++));
    }
  }

  const Order& order_;
  Scratch& scratch_;
};

}  // namespace tessel::detail::sort
