// A sort, reduced to the widths of its keys and values.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/sort/key_order.hpp>
#include <tessel/tile/narrow_teams.hpp>

namespace tessel::detail {

/// The value type of a sort of keys alone.
enum class NoValue : u8 {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, NoValue>;

/// Keys with their values.
template <class Key, class Value>
struct Rows {
  Strided<Key> keys;
  Strided<Value> values;
};

template <class Order, class Value>
struct SortJob {
  Order order;
  i64 n;
  Rows<typename Order::Bits, Value> rows;
  /// The keys are only read, and the values are only written, with the rows' first positions.
  bool argsort;
};

/// Compiled in lib/src for every Order, with NoValue and each unsigned Value.
template <class Order, class Value>
void narrow_sort(NarrowTeams& teams, const SortJob<Order, Value>& job);

}  // namespace tessel::detail
