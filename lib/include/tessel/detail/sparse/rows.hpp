// The rows of a KokkosSparse::CrsMatrix, as kernels take them.
#pragma once

#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::sparse {

template <class T>
struct SparseRows {
  AnyIntegers starts;
  AnyIntegers columns;
  Strided<const T> values;

  /// Calls visit(column, value) in the order of storage. The matrix must have passed validate_matrix.
  template <class Visit>
  TESSEL_FUNCTION void for_row(i64 row, const Visit& visit) const {
    const i64 begin = starts[row];
    const i64 end = starts[row + 1];
    columns.simplified([&](const auto& column_of) {
#if TESSEL_PTX_PASS  // hipcc cannot unroll it, and warns
      TESSEL_UNROLL_BY(4)
#endif
      for (i64 k = begin; k < end; ++k) {
        visit(column_of[k], values[k]);
      }
    });
  }
};

}  // namespace tessel::detail::sparse
