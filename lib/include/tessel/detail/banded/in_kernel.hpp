// The banded calls within a user's kernel: the arguments are checked, and a group runs the unblocked LU.
#pragma once

#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/banded/unblocked.hpp>
#include <tessel/detail/lu/in_kernel.hpp>

namespace tessel::detail::banded {

template <class Group, class Storage, class Pivots>
TESSEL_FUNCTION int factor_band_by(const Group& group, const Storage& view, const lu::Band& band, const Pivots& pivots,
                                   bool pivoting) {
  using Traits = lu::SystemTraits<Storage, 2>;
  static_assert(Traits::writable && Traits::batched == 0 && Traits::template writes<Pivots, 1, int>,
                "tessel::banded_factor in a kernel takes a writable rank-2 View of float, double or Kokkos::complex, "
                "and a writable rank-1 View of int");
  const auto storage = lu::matrices<ElementOf<Storage>, 0>(view);
  if (!holds_band(storage.rows, band) || static_cast<int>(pivots.extent(0)) != storage.cols) {
    return lu::reject_arguments(group);
  }
  return with_subnormals([&] {
    return eliminate_band(group, unskewed(storage, band)[0], lu::matrices<int, 0>(pivots).column(0), pivoting, band);
  });
}

template <class Group, class Storage, class Pivots, class B>
TESSEL_FUNCTION int substitute_band_by(const Group& group, const Storage& view, const lu::Band& band,
                                       const Pivots& pivots, const B& b_view) {
  using Traits = lu::SystemTraits<Storage, 2>;
  using T = ElementOf<Storage>;
  static_assert(
      Traits::readable && Traits::batched == 0 && Traits::template reads<Pivots, 1, int> && Traits::template solves<B>,
      "tessel::banded_solve in a kernel takes a rank-2 View of float, double or Kokkos::complex, a rank-1 "
      "View of int, and a writable View of the band's type, of rank 1 or 2");
  const auto storage = lu::matrices<const T, 0>(view);
  const Matrix<T> b = lu::matrices<T, 0>(b_view);
  if (!holds_band(storage.rows, band) || b.rows != storage.cols || !lu::pivots_are_rows(pivots, b.rows)) {
    return lu::reject_arguments(group);
  }
  return with_subnormals([&] {
    substitute_band(group, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band);
    return 0;
  });
}

}  // namespace tessel::detail::banded
