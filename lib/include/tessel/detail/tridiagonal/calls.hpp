// The calls of tessel/tridiagonal.hpp, under LAPACK's names. Each checks its arguments, and makes a job of them.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/tridiagonal/factorisation.hpp>

namespace tessel::detail::tridiagonal {

/// Asserts what all calls ask of the diagonals and the status, and returns whether it holds.
template <class Exec, class Lower, class Diagonal, class Upper, class Status>
constexpr bool diagonals_fit() {
  using Traits = lu::SystemTraits<Diagonal, 1>;
  using T = ElementOf<Diagonal>;
  constexpr bool alike = Traits::readable && Traits::template reads<Lower, 1, T> && Traits::template reads<Upper, 1, T>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(alike,
                "tessel: lower, diagonal and upper must be Views of one rank, 1 or 2, and of one type: float, double "
                "or Kokkos::complex");
  static_assert(status_fits, "tessel: status must be a writable View of int, of one rank less than the diagonals");
  static_assert(can_reach<Exec, Lower, Diagonal, Upper, Status>,
                "tessel: the execution space cannot access the diagonals or status");
  return alike && status_fits;
}

template <class T, int Batched, class Lower, class Diagonal, class Upper, class Status>
TridiagonalJob<T> tridiagonal_job(const lu::SystemArguments<Batched>& arguments, const Lower& lower,
                                  const Diagonal& diagonal, const Upper& upper, const Status& status, bool periodic) {
  const auto middle = arguments.template take<const T>("diagonal", diagonal);
  return {arguments.count(),
          arguments.template take_rows<const T>("lower", lower, middle.rows),
          middle,
          arguments.template take_rows<const T>("upper", upper, middle.rows),
          {},
          arguments.template take_each<int>("status", status),
          periodic};
}

template <class On, class Lower, class Diagonal, class Upper, class B, class Status>
void gtsv(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b, const Status& status,
          bool periodic) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Diagonal, 1>;
  constexpr bool b_fits = Traits::template solves<B>;
  static_assert(
      b_fits || !Traits::readable,
      "tessel::tridiagonal_solve: b must be a writable View of the diagonals' type, of their rank or one more");
  static_assert(can_reach<Exec, B>, "tessel::tridiagonal_solve: the execution space cannot access b");
  if constexpr (diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && b_fits) {
    using T = lu::ScalarOn<Exec, ElementOf<Diagonal>>;
    const char* const name = "tridiagonal_solve";
    const lu::SystemArguments<Traits::batched> arguments(name, "diagonal", diagonal);
    auto job = tridiagonal_job<T>(arguments, lower, diagonal, upper, status, periodic);
    job.b = arguments.template take_rows<T>("b", b, job.n());
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_call(workspace, TridiagonalCall<T>{job, nullptr});
  }
}

template <class On, class Lower, class Diagonal, class Upper, class Element, class MemorySpace, class Status>
void gttrf(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
           Factorisation<Element, MemorySpace>& factors, const Status& status, bool periodic) {
  using Exec = SpaceOf<On>;
  constexpr bool factors_fit =
      std::is_same_v<Element, ElementOf<Diagonal>> && Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible;
  static_assert(factors_fit,
                "tessel::tridiagonal_factor: factors must be of the diagonals' type, and the execution space must "
                "have access to it");
  if constexpr (diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && factors_fit) {
    constexpr int batched = lu::SystemTraits<Diagonal, 1>::batched;
    const lu::SystemArguments<batched> arguments("tridiagonal_factor", "diagonal", diagonal);
    const auto job = tridiagonal_job<lu::ScalarOn<Exec, Element>>(arguments, lower, diagonal, upper, status, periodic);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    factor_into(workspace, job, batched != 0, factors);
  }
}

template <class On, class Element, class MemorySpace, class B>
void gttrs(On& on, const Factorisation<Element, MemorySpace>& factors, const B& b) {
  using Exec = SpaceOf<On>;
  using T = lu::ScalarOn<Exec, Element>;
  constexpr int rank = ViewTraits<B>::rank;
  constexpr bool b_fits = rank >= 1 && rank <= 3 && ViewTraits<B>::writable && std::is_same_v<ElementOf<B>, Element>;
  static_assert(b_fits, "tessel::tridiagonal_solve: b must be a writable View of the factors' type, of rank 1 to 3");
  static_assert(can_reach<Exec, B> && Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible,
                "tessel::tridiagonal_solve: the execution space cannot access factors or b");
  if constexpr (b_fits) {
    const bool batched = factors.batched;
    if (rank == (batched ? 1 : 3)) {
      throw_invalid("tridiagonal_solve", "b has rank ", rank, " but the factors are of ",
                    batched ? "a batch" : "one system");
    }
    auto&& workspace = workspace_of(on);
    if (batched) {
      solve_with<T, (rank > 1 ? 1 : 0)>(workspace, factors, b);
    } else {
      solve_with<T, (rank > 2 ? 1 : 0)>(workspace, factors, b);
    }
  }
}

}  // namespace tessel::detail::tridiagonal
