// The dense calls within a user's kernel: the arguments are checked, and a group runs the unblocked LU.
#pragma once

#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/lu/unblocked.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::lu {

/// Whether there is a pivot for each of n rows, and each is one of them.
template <class Pivots>
TESSEL_FUNCTION bool pivots_are_rows(const Pivots& pivots, int n) {
  bool good = static_cast<int>(pivots.extent(0)) == n;
  for (int k = 0; k < n && good; ++k) {
    good = pivots(k) >= 0 && pivots(k) < n;
  }
  return good;
}

/// A call with bad arguments ends with a barrier too.
template <class Group>
TESSEL_FUNCTION int reject_arguments(const Group& group) {
  (group.barrier)();
  return bad_arguments;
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
  return with_subnormals([&] { return eliminate(group, a, matrices<int, 0>(pivots).column(0), pivoting); });
}

template <class Group, class T>
TESSEL_FUNCTION void conjugate_if(const Group& team, bool wanted, const Matrix<T>& b) {
  if (wanted && !is_real<T>) {
    team.each(b.rows, b.cols, b.column_major(), [&](int i, int j) { b(i, j) = conjugate(b(i, j)); });
    team.barrier();  // other threads take these entries next
  }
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
  if (a.rows != a.cols || b.rows != a.rows || !pivots_are_rows(pivots, a.rows)) {
    return reject_arguments(group);
  }
  return with_subnormals([&] {
    conjugate_if(group, how.conjugated, b);
    substitute(group, how.transposed ? a.transposed() : a, matrices<const int, 0>(pivots).column(0), b, how.transposed);
    conjugate_if(group, how.conjugated, b);
    return 0;
  });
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
  const int status = with_subnormals([&] {
    const int of_pivots = eliminate(team, a, {}, pivoting, {}, b);
    solve_triangles(team, a.read_only(), b, false);
    return of_pivots;
  });
  const bool finite = all_finite_in(b);
  team.barrier();  // all have looked at the solution before the caller changes it
  return status == 0 && !finite ? a.rows + 1 : status;
}

}  // namespace tessel::detail::lu
