// A KokkosSparse::CrsMatrix as a call's argument. Its row offsets and columns are checked on the device, before other
// kernels index with them.
#pragma once

#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/sparse/rows.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel::detail::sparse {

template <class Crs>
using EntryOf = ElementOf<decltype(Crs::values)>;

template <class Crs>
SparseRows<EntryOf<Crs>> sparse_rows(const Crs& a) {
  static_assert(is_scalar<EntryOf<Crs>>, "tessel: the matrix must hold float, double or Kokkos::complex");
  return {any_integers(a.graph.row_map), any_integers(a.graph.entries), strided<const EntryOf<Crs>>(a.values)};
}

/// Entries that belong to no row may hold anything.
struct ColumnIsInRange {
  AnyIntegers starts;
  AnyIntegers columns;
  i64 rows;
  i64 cols;

  TESSEL_FUNCTION bool operator()(i64 k) const {
    return k < starts[0] || k >= starts[rows] || (columns[k] >= 0 && columns[k] < cols);
  }
};

/// The row offsets, and then the columns.
struct IndexIsValid {
  IsWithinLimits<AnyIntegers> offset_is_valid;
  ColumnIsInRange column_is_in_range;

  TESSEL_FUNCTION bool operator()(i64 i) const {
    const i64 offsets = column_is_in_range.rows + 1;
    return i < offsets ? offset_is_valid(i) : column_is_in_range(i - offsets);
  }
};

/// Returns the error flag, which later kernels of the call may read: if it is not zero, the next wait reports the
/// matrix.
template <class Exec, class Crs>
const int* validate_matrix(Workspace<Exec>& workspace, const Crs& a) {
  static_assert(can_reach<Exec, decltype(Crs::values)>, "tessel: the execution space cannot access the matrix");
  const AnyIntegers starts = any_integers(a.graph.row_map);
  const i64 offsets = length(a.graph.row_map);
  const i64 entries = min(length(a.values), length(a.graph.entries));
  const AnyIntegers columns = any_integers(a.graph.entries);
  const IntegerLimits limits{0, entries, true};
  const char* const label = "tessel::validate::matrix";
  if constexpr (!is_gpu<Exec>) {
    if (columns.are_ints()) {
      const int* const error_flag = validate_integers(workspace, starts, offsets, limits, DataFault::bad_sparse_matrix);
      if (offsets > 0 && *error_flag == 0) {
        const BlockIsWithinLimits block{static_cast<const int*>(columns.data) + starts[0],
                                        starts[offsets - 1] - starts[0],
                                        static_cast<int>(min<i64>(a.numCols() - i64{1}, INT32_MAX))};
        constexpr int least_blocks = 16;  // so that the threads that will work on the entries also test them
        validate_more(workspace, label, ceil_div(block.n, BlockIsWithinLimits::size), block,
                      DataFault::bad_sparse_matrix, least_blocks);
      }
      return error_flag;
    }
  }
  return validate(workspace, label, offsets > 0 ? offsets + entries : 0,
                  IndexIsValid{{starts, limits}, {starts, columns, offsets - 1, a.numCols()}},
                  DataFault::bad_sparse_matrix);
}

}  // namespace tessel::detail::sparse
