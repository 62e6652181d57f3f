// The calls of tessel/tridiagonal.hpp, under LAPACK's names. Each checks its arguments, and makes a job of them.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/tridiagonal/factorisation.hpp>

namespace tessel::detail::tridiagonal {

template <class Diagonal>
inline constexpr int leading_of = ViewTraits<Diagonal>::rank - 1;

template <class Diagonal>
inline constexpr bool is_diagonal =
    leading_of<Diagonal> >= 0 && leading_of<Diagonal> <= 2 && is_scalar<ElementOf<Diagonal>>;

template <class View, int Rank, class Element>
inline constexpr bool holds = is_input<View, Rank>&& std::is_same_v<ElementOf<View>, Element>;

/// Whether B can be the right-hand sides of systems with so many leading indices.
template <class B, int Leading, class Element>
inline constexpr bool is_sides = ViewTraits<B>::writable &&
                                 (holds<B, Leading + 1, Element> || holds<B, Leading + 2, Element>);

/// Asserts what all calls ask of the diagonals and the status, and returns whether it holds.
template <class Exec, class Lower, class Diagonal, class Upper, class Status>
constexpr bool diagonals_fit() {
  using T = ElementOf<Diagonal>;
  constexpr int rank = ViewTraits<Diagonal>::rank;
  constexpr bool alike = is_diagonal<Diagonal> && holds<Lower, rank, T> && holds<Upper, rank, T>;
  constexpr bool status_fits = holds<Status, rank - 1, int> && ViewTraits<Status>::writable;
  static_assert(alike,
                "tessel: lower, diagonal and upper must be Views of one rank, 1 to 3, and of one type: float, double "
                "or Kokkos::complex");
  static_assert(status_fits || !is_diagonal<Diagonal>,
                "tessel: status must be a writable View of int, of one rank less than the diagonals");
  static_assert(can_reach<Exec, Lower, Diagonal, Upper, Status>,
                "tessel: the execution space cannot access the diagonals or status");
  return alike && status_fits;
}

template <class Diagonal>
Arguments<leading_of<Diagonal>> arguments_for(const char* function, const Diagonal& diagonal) {
  return {function, "diagonal", BatchShape::of(diagonal), length(diagonal, leading_of<Diagonal>)};
}

template <class T, int Leading, class Lower, class Diagonal, class Upper, class Status>
TridiagonalJob<T> tridiagonal_job(const Arguments<Leading>& arguments, const Lower& lower, const Diagonal& diagonal,
                                  const Upper& upper, const Status& status, Options options) {
  const BatchShape shape = BatchShape::of(diagonal);
  const auto middle = arguments.template take<const T>("diagonal", diagonal);
  return {shape.count(),
          shape.inner_count(),
          arguments.template take<const T>("lower", lower),
          middle,
          arguments.template take<const T>("upper", upper),
          {},
          arguments.take_status(status),
          options};
}

template <class On, class Lower, class Diagonal, class Upper, class B, class Status>
void gtsv(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b, const Status& status,
          Options options) {
  using Exec = SpaceOf<On>;
  constexpr bool b_fits = is_sides<B, leading_of<Diagonal>, ElementOf<Diagonal>>;
  static_assert(
      b_fits || !is_diagonal<Diagonal>,
      "tessel::tridiagonal_solve: b must be a writable View of the diagonals' type, of their rank or one more");
  static_assert(can_reach<Exec, B>, "tessel::tridiagonal_solve: the execution space cannot access b");
  if constexpr (diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && b_fits) {
    using T = lu::ScalarOn<Exec, ElementOf<Diagonal>>;
    const auto arguments = arguments_for("tridiagonal_solve", diagonal);
    auto job = tridiagonal_job<T>(arguments, lower, diagonal, upper, status, options);
    job.b = arguments.template take<T>("b", b);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_call(workspace, TridiagonalCall<T>{job, nullptr});
  }
}

template <class On, class Lower, class Diagonal, class Upper, class Element, class MemorySpace, class Status>
void gttrf(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
           Factorisation<Element, MemorySpace>& factors, const Status& status, Options options) {
  using Exec = SpaceOf<On>;
  constexpr bool factors_fit =
      std::is_same_v<Element, ElementOf<Diagonal>> && Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible;
  static_assert(factors_fit,
                "tessel::tridiagonal_factor: factors must be of the diagonals' type, and the execution space must "
                "have access to it");
  if constexpr (diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && factors_fit) {
    const auto arguments = arguments_for("tridiagonal_factor", diagonal);
    const auto job = tridiagonal_job<lu::ScalarOn<Exec, Element>>(arguments, lower, diagonal, upper, status, options);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    factor_into(workspace, job, BatchShape::of(diagonal), factors);
  }
}

template <class On, class Element, class MemorySpace, class B>
void gttrs(On& on, const Factorisation<Element, MemorySpace>& factors, const B& b) {
  using Exec = SpaceOf<On>;
  using T = lu::ScalarOn<Exec, Element>;
  constexpr int rank = ViewTraits<B>::rank;
  constexpr bool b_fits = is_sides<B, 0, Element> || is_sides<B, 2, Element>;
  static_assert(b_fits, "tessel::tridiagonal_solve: b must be a writable View of the factors' type, of rank 1 to 4");
  static_assert(can_reach<Exec, B> && Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible,
                "tessel::tridiagonal_solve: the execution space cannot access factors or b");
  if constexpr (b_fits) {
    const int leading = factors.shape.leading;
    if (rank != leading + 1 && rank != leading + 2) {
      const char* const kinds[] = {"one system", "a batch", "a batch with two indices"};
      throw_invalid("tridiagonal_solve", "b has rank ", rank, " but the factors are of ", kinds[leading]);
    }
    auto&& workspace = workspace_of(on);
    if (rank == leading + 1) {
      solve_with<T, min(rank - 1, 2)>(workspace, factors, b);
    } else {
      solve_with<T, max(rank - 2, 0)>(workspace, factors, b);
    }
  }
}

}  // namespace tessel::detail::tridiagonal
