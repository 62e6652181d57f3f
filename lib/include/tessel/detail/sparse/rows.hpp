// The rows of a KokkosSparse::CrsMatrix, as kernels take them.
#pragma once

#include <tessel/detail/lu/arguments.hpp>

namespace tessel::detail::sparse {

template <class T>
struct SparseRows {
  AnyIntegers starts;
  AnyIntegers columns;
  Strided<const T> values;

  /// Calls visit(column, value) in the order of storage. The matrix must have passed validate_matrix.
  template <class Visit>
  TESSEL_FUNCTION void for_row(i64 row, const Visit& visit) const {
    for (i64 k = starts[row], end = starts[row + 1]; k < end; ++k) {
      visit(columns[k], values[k]);
    }
  }
};

template <class Crs>
using EntryOf = ElementOf<decltype(Crs::values)>;

template <class Crs>
SparseRows<EntryOf<Crs>> sparse_rows(const Crs& a) {
  static_assert(is_scalar<EntryOf<Crs>>, "tessel: the matrix must hold float, double or Kokkos::complex");
  return {any_integers(a.graph.row_map), any_integers(a.graph.entries), strided<const EntryOf<Crs>>(a.values)};
}

}  // namespace tessel::detail::sparse
