// Functions from tables that have a polynomial for each piece of the range. Every piece takes the same steps, so the
// lanes of a warp stay together. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/pairs.hpp>

namespace tessel::detail::math {

/// The polynomial in d whose coefficients are a row's, from column First on. It is summed as by sum_in_pairs.
template <class Table, int First>
TESSEL_FUNCTION Double sum_row(u64 row, [[maybe_unused]] Double d, [[maybe_unused]] Double square) {
  if constexpr (First + 1 == Table::columns) {
    return Table::at(First, row);
  } else if constexpr (First + 2 == Table::columns) {
    return Table::at(First, row) + d * Table::at(First + 1, row);
  } else {
    return (Table::at(First, row) + d * Table::at(First + 1, row)) + square * sum_row<Table, First + 2>(row, d, square);
  }
}

/// The function of a table that has PerUnit pieces to a unit, to 27 bits.
template <class Table, int PerUnit>
TESSEL_FUNCTION Double piece_for_float(Double x) {
  const Multiple centre = nearest_multiple<PerUnit>(x);
  const Double d = x - centre.value;
  return sum_row<Table, 0>(static_cast<u32>(centre.count), d, d * d);
}

/// The same to 55 bits, for an x that is split. The first two terms are added exactly.
template <class Table, int PerUnit>
TESSEL_FUNCTION Pair piece_for_double(const Pair& x) {
  const Multiple centre = nearest_multiple<PerUnit>(x.head);
  const u64 row = static_cast<u32>(centre.count);
  const Double d_head = x.head - centre.value;
  const Double d = d_head + x.tail;
  const Double slope = Table::at(2, row);
  const Pair linear = ordered_sum(Table::at(0, row), slope, d_head);
  return {linear.head, (linear.tail + (Table::at(1, row) + slope * x.tail)) + d * sum_row<Table, 3>(row, d, d * d)};
}

}  // namespace tessel::detail::math
