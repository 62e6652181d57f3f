// A sort, reduced to its order and the width of its values.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/sort/key_order.hpp>
#include <tessel/detail/team/integer_test.hpp>

namespace tessel::detail::sort {

/// The value type of a sort of keys alone.
enum class NoValue : u8 {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<std::remove_const_t<Value>, NoValue>;

template <class Value>
inline constexpr int value_bytes = has_values<Value> ? static_cast<int>(sizeof(Value)) : 0;

/// Keys with their values.
template <class Key, class Value>
struct Rows {
  Strided<Key> keys;
  Strided<Value> values;

  /// The rows from the i-th on.
  TESSEL_FUNCTION Rows from(i64 i) const { return {keys.from(i), has_values<Value> ? values.from(i) : values}; }

  TESSEL_FUNCTION void copy(i64 i, const Rows& to, i64 place) const {
    to.keys[place] = keys[i];
    if constexpr (has_values<Value>) {
      to.values[place] = values[i];
    }
  }
};

/// The caller's rows, which are the primary buffer, and as many in the workspace. Each step moves rows from one to the
/// other.
template <class Key, class Value>
struct DoubleBuffer {
  Rows<Key, Value> primary;
  Rows<Key, Value> alternate;

  /// Even numbers are the primary.
  TESSEL_FUNCTION Rows<Key, Value> operator[](int buffer) const { return buffer % 2 == 0 ? primary : alternate; }
};

/// The segments of a sort, whose offsets are valid if they pass the test.
struct Segments {
  AnyIntegers offsets;
  i64 count = 0;
  IntegerTest test = {};
  /// If not zero, the sort sees this many rows last first, and so the segments too.
  i64 mirrored_rows = 0;

  /// For `segment` from 0 to count.
  TESSEL_FUNCTION i64 start(i64 segment) const {
    return mirrored_rows == 0 ? offsets[segment] : mirrored_rows - offsets[count - segment];
  }

  /// Work is measured in rows and segments together, so that a million empty segments are shared out too.
  TESSEL_FUNCTION i64 work_before(i64 segment) const { return start(segment) + segment; }
};

template <class Order, class Value>
struct SortJob {
  Order order;
  i64 n;
  Rows<typename Order::Key, Value> rows;
  /// For a radix sort: the keys are only read, and the values are only written, with the rows' first positions.
  bool argsort = false;
  /// Make the workspace large enough, and do no more.
  bool only_reserve = false;
  /// Null if all rows are one segment.
  const Segments* segments = nullptr;
};

/// Compiled in lib/src for every order of numbers, with NoValue and each unsigned Value.
template <class Order, class Value>
void cpu_radix_sort(CpuTeams& teams, const SortJob<Order, Value>& job);

}  // namespace tessel::detail::sort
