// The banded calls within a user's kernel: the arguments are checked, and a group, or one thread of it, runs the
// unblocked LU.
#pragma once

#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/banded/unblocked.hpp>
#include <tessel/detail/lu/in_kernel.hpp>

namespace tessel::detail::banded {

/// Returns work(group) to all threads.
template <class Work>
TESSEL_FUNCTION int share_work(const SingleThread& thread, const lu::Band& /*band*/, int /*sides*/, const Work& work) {
  return with_subnormals([&] { return work(thread); });
}

/// The steps of a narrow band are too short to be worth a team's barriers.
TESSEL_MAY_CALL_HOST
template <class Member, class Work>
TESSEL_FUNCTION int share_work(const UserTeamGroup<Member>& team, const lu::Band& band, int sides, const Work& work) {
  if (!team.is_alone() && (sides > 1 || max(band.lower, band.upper) > tuning::narrow_width)) {
    return with_subnormals([&] { return work(team); });
  }
  const UsersWarps<Member> warps{team.member};
  int status = 0;
  if (warps.warp() == 0 && warps.lane() == 0) {
    status = share_work(SingleThread(), band, sides, work);
  }
  team.member.team_broadcast(status, 0);  // a barrier too, on every backend
  return status;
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
  return share_work(group, band, 0, [&](const auto& workers) {
    return eliminate_band(workers, unskewed(storage, band)[0], lu::matrices<int, 0>(pivots).column(0), pivoting, band);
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
  const auto is_in_band = [&](int pivot, int k) { return can_be_pivot(pivot, k, b.rows, band.lower); };
  if (!holds_band(storage.rows, band) || b.rows != storage.cols || !lu::has_valid_pivots(pivots, b.rows, is_in_band)) {
    return lu::reject_arguments(group);
  }
  return share_work(group, band, b.cols, [&](const auto& workers) {
    substitute_band(workers, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band, how);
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
  const int status =
      b.rows == storage.cols ? factor_band_by(team, view, band, pivots, pivoting) : lu::reject_arguments(team);
  if (status == lu::bad_arguments) {
    return status;
  }
  return share_work(team, band, b.cols, [&](const auto& workers) {
    substitute_band(workers, unskewed(storage, band)[0], lu::matrices<const int, 0>(pivots).column(0), b, band);
    return status == 0 && !is_finite_for_all(workers, b) ? b.rows + 1 : status;
  });
}

}  // namespace tessel::detail::banded
