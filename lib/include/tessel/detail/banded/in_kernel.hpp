// The banded calls within a user's kernel: the arguments are checked, and a group runs the unblocked LU.
#pragma once

#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/banded/unblocked.hpp>
#include <tessel/detail/lu/in_kernel.hpp>

namespace tessel::detail::banded {

template <class Pivots>
TESSEL_FUNCTION bool pivots_are_in_band(const Pivots& pivots, int n, int lower) {
  bool good = static_cast<int>(pivots.extent(0)) == n;
  for (int k = 0; k < n && good; ++k) {
    good = can_be_pivot(pivots(k), k, n, lower);
  }
  return good;
}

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
                                       const Pivots& pivots, const B& b_view, lu::Transposition how) {
  using Traits = lu::SystemTraits<Storage, 2>;
  using T = ElementOf<Storage>;
  static_assert(
      Traits::readable && Traits::batched == 0 && Traits::template reads<Pivots, 1, int> && Traits::template solves<B>,
      "tessel::banded_solve in a kernel takes a rank-2 View of float, double or Kokkos::complex, a rank-1 "
      "View of int, and a writable View of the band's type, of rank 1 or 2");
  const auto storage = lu::matrices<const T, 0>(view);
  const Matrix<T> b = lu::matrices<T, 0>(b_view);
  if (!holds_band(storage.rows, band) || b.rows != storage.cols || !pivots_are_in_band(pivots, b.rows, band.lower)) {
    return lu::reject_arguments(group);
  }
  return with_subnormals([&] {
    substitute_band(group, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band, how);
    return 0;
  });
}

template <class Group, class Storage, class Pivots, class B>
TESSEL_FUNCTION int solve_band_by(const Group& team, const Storage& view, const lu::Band& band, const Pivots& pivots,
                                  const B& b_view, bool pivoting) {
  using Traits = lu::SystemTraits<Storage, 2>;
  using T = ElementOf<Storage>;
  static_assert(Traits::template solves<B>,
                "tessel::banded_factor_and_solve in a kernel takes a writable b of the band's type, of rank 1 or 2");
  const auto storage = lu::matrices<const T, 0>(view);
  const Matrix<T> b = lu::matrices<T, 0>(b_view);
  const int status =
      b.rows == storage.cols ? factor_band_by(team, view, band, pivots, pivoting) : lu::reject_arguments(team);
  if (status == lu::bad_arguments) {
    return status;
  }
  const bool finite = with_subnormals([&] {
    substitute_band(team, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band);
    return lu::all_finite_in(b);
  });
  team.barrier();  // all have looked at the solution before the caller changes it
  return status == 0 && !finite ? b.rows + 1 : status;
}

}  // namespace tessel::detail::banded
