// The rows of a KokkosSparse::CrsMatrix, as kernels take them.
#pragma once

#include <cmath>
#include <tessel/lu/arguments.hpp>

namespace tessel::detail {

template <class T>
struct SparseRows {
  AnyIntegers starts;
  AnyIntegers columns;
  Strided<const T> values;
  i64 entries;

  /// Calls visit(column, value) in the order of storage. Whatever `starts` holds, it stays within the entries.
  template <class Visit>
  TESSEL_FUNCTION void for_row(i64 row, const Visit& visit) const {
    for (i64 k = larger<i64>(starts[row], 0), end = smaller(starts[row + 1], entries); k < end; ++k) {
      visit(columns[k], values[k]);
    }
  }
};

template <class Crs>
using EntryOf = ElementOf<decltype(Crs::values)>;

template <class Exec, class Crs>
SparseRows<EntryOf<Crs>> sparse_rows(const Crs& a) {
  static_assert(is_scalar<EntryOf<Crs>>, "tessel: the matrix must hold float, double or Kokkos::complex");
  static_assert(can_reach<Exec, decltype(Crs::values)>, "tessel: the execution space cannot access the matrix");
  return {any_integers(a.graph.row_map), any_integers(a.graph.entries), strided<const EntryOf<Crs>>(a.values),
          smaller(length(a.values), length(a.graph.entries))};
}

/// The sum of the magnitudes in each row.
template <class T>
struct RowNorms {
  SparseRows<T> rows;
  Strided<T> norms;

  TESSEL_FUNCTION RealOf<T> read(i64 row) const {
    RealOf<T> sum = 0;
    rows.for_row(row, [&](i64 /*column*/, const T& value) {
      if constexpr (is_real<T>) {
        sum += bit_cast<T>(magnitude_bits(value));
      } else {
        sum += Kokkos::abs(value);
      }
    });
    return sum;
  }
  TESSEL_FUNCTION void write(i64 row, RealOf<T> sum) const { norms[row] = sum; }
};

template <class Exec, class Crs, class Norms>
void find_row_norms(Workspace<Exec>& workspace, const Crs& a, const Norms& norms) {
  using T = EntryOf<Crs>;
  map_indices(workspace, "tessel::sparse::norms", length(norms), RowNorms<T>{sparse_rows<Exec>(a), strided<T>(norms)});
}

}  // namespace tessel::detail
