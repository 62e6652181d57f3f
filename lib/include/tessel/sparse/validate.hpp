// Checks a sparse matrix's row offsets and columns on the device, before a call's other kernels index with them.
#pragma once

#include <tessel/core/views.hpp>
#include <tessel/tile/vetting.hpp>

namespace tessel::detail {

/// Entries that belong to no row may hold anything.
struct ValidateColumns {
  AnyIntegers starts;
  AnyIntegers columns;
  i64 rows;
  i64 cols;
  FaultRecord* faults;
  int* error_flag;

  TESSEL_FUNCTION bool read(i64 k) const {
    return k < starts[0] || k >= starts[rows] || (columns[k] >= 0 && columns[k] < cols);
  }

  TESSEL_FUNCTION void write(i64 /*k*/, bool good) const {
    if (!good) {
      report_fault(faults, DataFault::bad_sparse_matrix);
      store_relaxed(error_flag, 1);
    }
  }
};

/// Returns a word that later kernels of the call may read: if it is not zero, the next wait reports the matrix.
template <class Exec, class Crs>
const int* validate_matrix(Workspace<Exec>& workspace, const Crs& a) {
  static_assert(can_reach<Exec, decltype(Crs::values)>, "tessel: the execution space cannot access the matrix");
  const AnyIntegers starts = any_integers(a.graph.row_map);
  const i64 offsets = length(a.graph.row_map);
  const i64 entries = smaller(length(a.values), length(a.graph.entries));
  const int* const error_flag =
      vet_integers(workspace, starts, offsets, {0, entries, true}, DataFault::bad_sparse_matrix);
  map_indices(workspace, "tessel::sparse::columns", offsets > 0 ? entries : 0,
              ValidateColumns{starts, any_integers(a.graph.entries), offsets - 1, a.numCols(), workspace.fault_record(),
                              workspace.refusal_word()});
  return error_flag;
}

}  // namespace tessel::detail
