// LAPACK's band storage, seen as the n x n matrices that it holds.
#pragma once

#include <tessel/detail/core/error.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

TESSEL_FUNCTION bool holds_band(int rows, const lu::Band& band) {
  return band.lower >= 0 && band.upper >= 0 && 2 * i64{band.lower} + band.upper < rows;
}

/// The n x n matrices whose bands are stored. Only entries within the band may be touched.
template <class T>
TESSEL_FUNCTION Matrices<T> unskewed(const Matrices<T>& storage, const lu::Band& band) {
  return {{storage.cols > 0 ? &storage(band.lower + band.upper, 0) : storage.data, storage.cols, storage.cols,
           storage.row_stride, storage.col_stride - storage.row_stride},
          storage.stride};
}

/// The widths, less any diagonals that a matrix of order n does not have.
inline lu::Band within_order(const lu::Band& band, int n) {
  return {min(band.lower, max(n - 1, 0)), min(band.upper, max(n - 1, 0))};
}

/// Whether step k of a factorisation can have swapped with this row.
TESSEL_FUNCTION bool can_be_pivot(int row, int k, int n, int lower) { return row >= k && row < n && row - k <= lower; }

template <class T>
Matrices<T> checked_band(const char* function, const Matrices<T>& storage, const lu::Band& band) {
  if (band.lower < 0 || band.upper < 0) {
    throw_invalid(function, "the widths are ", band.lower, " and ", band.upper, ", but neither may be negative");
  }
  if (!holds_band(storage.rows, band)) {
    throw_invalid(function, "band has ", storage.rows, " rows, but widths of ", band.lower, " and ", band.upper,
                  " need ", 2 * i64{band.lower} + band.upper + 1);
  }
  return unskewed(storage, band);
}

}  // namespace tessel::detail::banded
