// The banded calls within a user's kernel: the arguments are checked, and a group runs the unblocked LU. The steps of a
// narrow band are too short to be worth a team's barriers, and go to narrow_in_kernel.hpp.
#pragma once

#include <tessel/detail/banded/narrow_in_kernel.hpp>
#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/lu/in_kernel.hpp>

namespace tessel::detail::banded {

/// Returns work(passes) to all threads.
template <class Work>
TESSEL_FUNCTION int with_passes(const SingleThread& /*thread*/, const Work& work) {
  return with_subnormals([&] { return work(ThreadPasses()); });
}

TESSEL_MAY_CALL_HOST
template <class Member, class Work>
TESSEL_FUNCTION int with_passes(const UserTeamGroup<Member>& team, const Work& work) {
  const UsersWarps<Member> warps{team.member};
  int status = 0;
  if constexpr (UsersWarps<Member>::gpu) {
    if (const auto warp = warps.first_warp(); warp.has_caller()) {
      status = with_subnormals([&] { return work(WarpPasses<decltype(warp)>{warp}); });
    }
  } else if (warps.warp() == 0) {
    status = with_passes(SingleThread(), work);
  }
  team.member.team_broadcast(status, 0);  // a barrier too, on every backend
  return status;
}

/// Returns work(group) to all threads.
template <class Work>
TESSEL_FUNCTION int with_group(const SingleThread& thread, const Work& work) {
  return with_subnormals([&] { return work(thread); });
}

TESSEL_MAY_CALL_HOST
template <class Member, class Work>
TESSEL_FUNCTION int with_group(const UserTeamGroup<Member>& team, const Work& work) {
  if (team.is_alone()) {
    return with_group(SingleThread(), work);
  }
  return with_subnormals([&] { return work(team); });
}

/// A narrow band also solves for `side`, which has one column or none.
template <class Group, class Storage, class Pivots>
TESSEL_FUNCTION int factor_band_by(const Group& group, const Storage& view, const lu::Band& band, const Pivots& pivots,
                                   bool pivoting, const Matrix<ElementOf<Storage>>& side = {}) {
  using Traits = lu::SystemTraits<Storage, 2>;
  static_assert(Traits::writable && Traits::batched == 0 && Traits::template writes<Pivots, 1, int>,
                "tessel::banded_factor in a kernel takes a writable rank-2 View of float, double or Kokkos::complex, "
                "and a writable rank-1 View of int");
  const auto storage = lu::matrices<ElementOf<Storage>, 0>(view);
  if (!holds_band(storage.rows, band) || static_cast<int>(pivots.extent(0)) != storage.cols) {
    return lu::reject_arguments(group);
  }
  const auto a = unskewed(storage, band)[0];
  const Matrix<int> rows = lu::matrices<int, 0>(pivots);
  if (is_narrow(band)) {
    return with_passes(group,
                       [&](const auto& passes) { return solve_by_passes(passes, a, rows, side, band, pivoting); });
  }
  return with_group(group,
                    [&](const auto& workers) { return eliminate_band(workers, a, rows.column(0), pivoting, band); });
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
  const auto is_in_band = [&](int pivot, int k) { return can_be_pivot(pivot, k, b.rows, band.lower); };
  if (!holds_band(storage.rows, band) || b.rows != storage.cols || !lu::has_valid_pivots(pivots, b.rows, is_in_band)) {
    return lu::reject_arguments(group);
  }
  const Matrix<const T> a = unskewed(storage, band)[0];
  const Matrix<const int> rows = lu::matrices<const int, 0>(pivots);
  if (is_narrow(band) && b.cols == 1) {
    return with_passes(group, [&](const auto& passes) {
      substitute_by_passes(passes, a, rows, b, band, how);
      return 0;
    });
  }
  return with_group(group, [&](const auto& workers) {
    substitute_band(workers, a, rows.column(0), b, band, how);
    return 0;
  });
}

template <class Group, class T>
TESSEL_FUNCTION bool is_finite_for_all(const Group& team, const Matrix<T>& b) {
  const bool finite = lu::all_finite_in(b);
  team.barrier();  // all have looked at the solution before the caller changes it
  return finite;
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
  const bool takes_side = is_narrow(band) && b.cols == 1;
  const int status = b.rows == storage.cols
                         ? factor_band_by(team, view, band, pivots, pivoting, takes_side ? b : Matrix<T>{})
                         : lu::reject_arguments(team);
  if (status == lu::bad_arguments || takes_side) {
    return status;
  }
  return with_group(team, [&](const auto& workers) {
    substitute_band(workers, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band);
    return status == 0 && !is_finite_for_all(workers, b) ? b.rows + 1 : status;
  });
}

}  // namespace tessel::detail::banded
