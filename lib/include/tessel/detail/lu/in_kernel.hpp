// The dense calls within a user's kernel: the arguments are checked, and the work goes to whoever does it soonest.
//
// On a GPU a team leaves a small system to its first warp (warp_lu.hpp), and a lone thread has left_looking.hpp. On a
// CPU one thread calls compiled code, which has vectors and FMA whatever the user's flags. All else is the unblocked
// LU, by the whole group.
#pragma once

#include <tessel/detail/backend/users_warps.hpp>
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/lu/in_kernel_job.hpp>
#include <tessel/detail/lu/left_looking.hpp>
#include <tessel/detail/lu/warp_lu.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::lu {

/// Whether there are n pivots, and is_valid(pivot, k) for each. No branch parts their loads.
template <class Pivots, class IsValid>
TESSEL_FUNCTION bool has_valid_pivots(const Pivots& pivots, int n, const IsValid& is_valid) {
  if (static_cast<int>(pivots.extent(0)) != n) {
    return false;
  }
  int valid = 0;
  for (int k = 0; k < n; ++k) {
    valid += is_valid(pivots(k), k) ? 1 : 0;
  }
  return valid == n;
}

/// A call with bad arguments ends with a barrier too.
template <class Group>
TESSEL_FUNCTION int reject_arguments(const Group& group) {
  (group.barrier)();
  return bad_arguments;
}

template <template <class> class Job, class T>
TESSEL_FUNCTION int run_by(const SingleThread& /*thread*/, const Job<T>& job) {
#if TESSEL_HOST_PASS
  if (suits_compiled_code(job.a.rows)) {
    return cpu_run(job.template as<std::conditional_t<is_real<T>, T, std::complex<RealOf<T>>>>());
  }
#endif
  return with_subnormals([&] { return run_unblocked(LoneThread(), job); });
}

TESSEL_MAY_CALL_HOST
template <class Member, class Job>
TESSEL_FUNCTION int run_by(const UserTeamGroup<Member>& team, const Job& job) {
  const UsersWarps<Member> warps{team.member};
  int status = 0;
  if constexpr (UsersWarps<Member>::gpu) {
    const auto warp = warps.first_warp();
    if (!suits_a_warp(warp.lanes(), job.a.rows, job.b.cols)) {
      return with_subnormals([&] { return run_unblocked(team, job); });
    }
    if (warp.has_caller()) {
      status = with_subnormals([&] { return run_by_warp(warp, job); });
    }
  } else if (warps.warp() == 0) {
    status = run_by(SingleThread(), job);
  }
  team.member.team_broadcast(status, 0);  // a barrier too, on every backend
  return status;
}

template <class Group, class A, class Pivots>
TESSEL_FUNCTION int factor_by(const Group& group, const A& a_view, const Pivots& pivots, bool pivoting) {
  using Traits = SystemTraits<A, 2>;
  static_assert(Traits::writable && Traits::batched == 0 && Traits::template writes<Pivots, 1, int>,
                "tessel::lu_factor in a kernel takes a writable matrix of float, double or Kokkos::complex, and a "
                "writable rank-1 View of int");
  const Matrix<ElementOf<A>> a = matrices<ElementOf<A>, 0>(a_view);
  if (static_cast<int>(pivots.extent(0)) != min(a.rows, a.cols)) {
    return reject_arguments(group);
  }
  return run_by(group, FactorOne<ElementOf<A>>{a, matrices<int, 0>(pivots).column(0), {}, pivoting});
}

template <class Group, class A, class Pivots, class B>
TESSEL_FUNCTION int substitute_by(const Group& group, const A& a_view, const Pivots& pivots, const B& b_view,
                                  Transposition how) {
  using Traits = SystemTraits<A, 2>;
  using T = ElementOf<A>;
  static_assert(
      Traits::readable && Traits::batched == 0 && Traits::template reads<Pivots, 1, int> && Traits::template solves<B>,
      "tessel::lu_solve in a kernel takes a matrix of float, double or Kokkos::complex, a rank-1 View of "
      "int, and a writable View of the matrix's type, of rank 1 or 2");
  const Matrix<const T> a = matrices<const T, 0>(a_view);
  const Matrix<T> b = matrices<T, 0>(b_view);
  const auto is_row = [&](int pivot, int /*k*/) { return pivot >= 0 && pivot < a.rows; };
  if (a.rows != a.cols || b.rows != a.rows || !has_valid_pivots(pivots, a.rows, is_row)) {
    return reject_arguments(group);
  }
  return run_by(
      group, SubstituteOne<T>{how.transposed ? a.transposed() : a, matrices<const int, 0>(pivots).column(0), b, how});
}

template <class Group, class A, class B>
TESSEL_FUNCTION int solve_by(const Group& team, const A& a_view, const B& b_view, bool pivoting) {
  using Traits = SystemTraits<A, 2>;
  using T = ElementOf<A>;
  static_assert(Traits::writable && Traits::batched == 0 && Traits::template solves<B>,
                "tessel::solve in a kernel takes a writable matrix of float, double or Kokkos::complex, and a writable "
                "View of its type, of rank 1 or 2");
  const Matrix<T> a = matrices<T, 0>(a_view);
  const Matrix<T> b = matrices<T, 0>(b_view);
  if (a.rows != a.cols || b.rows != a.rows) {
    return reject_arguments(team);
  }
  return run_by(team, FactorOne<T>{a, {}, b, pivoting});
}

}  // namespace tessel::detail::lu
