// The workloads of own_workloads.hpp for the linear solvers.
#pragma once

#include <stdexcept>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>

#include "lu/in_kernel/in_kernel.hpp"
#include "toolchains/pinned_refinement.hpp"

namespace tessel::own::lu {

using Complex = Kokkos::complex<double>;
template <class Data>
using Strided = Kokkos::View<Data, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// Column-major matrices, one after another. An int is left unwritten.
template <class T>
Strided<T***> matrices(int count, int rows, int cols = 1) {
  Strided<T***> all(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("matrices")),
                    Kokkos::LayoutStride(count, rows * cols, rows, 1, cols, rows));
  for (std::size_t i = 0; i < all.size() && !std::is_same_v<T, int>; ++i) {
    all.data()[i] = static_cast<T>(Random(1, i).uniform<double>() - 0.5);
  }
  return all;
}

template <class T>
auto column(const Strided<T***>& all, int j = 0) {
  return Kokkos::subview(all, Kokkos::ALL, Kokkos::ALL, j);
}

template <class T>
auto one_each(int count) {
  return Kokkos::subview(matrices<T>(count, 1), Kokkos::ALL, 0, 0);
}

template <int Count, int Order>
void dense(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(Count, Order, Order);
  const auto b = matrices<double>(Count, Order, 2);
  const auto pivots = column(matrices<int>(Count, Order));
  const auto status = one_each<int>(Count);
  solve(exec, matrices<double>(Count, Order, Order), b, status);
  lu_factor(exec, a, pivots, status);
  lu_solve(exec, a, pivots, b, {Transpose::transpose});
  out.add("a", a);
  out.add("b", b);
  out.add("status", status);
}

/// Interleaved matrices are stored by other threads than those that eliminated them.
inline void interleaved(const Reference& exec, Outputs& out) {
  const auto storage = matrices<double>(20, 7, 7);
  const Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace> a(storage.data(), 20, 7, 7);
  lu_factor(exec, a, column(matrices<int>(20, 7)), one_each<int>(20));
  out.add("a", a);
}

template <int Rows, int Cols, int Block>
void blocked(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(1, Rows, Cols);
  const auto pivots = matrices<int>(1, Cols);
  const auto status = matrices<int>(1, 1);
  detail::Workspace<Reference> workspace(exec);
  detail::lu::gpu_factor_and_solve(
      workspace,
      detail::lu::FactorJob<double>{
          1, detail::lu::matrices<double, 1>(a), detail::lu::matrices<int, 1>(pivots), {status.data()}, true},
      {}, {Block, 0});
  out.add("a", a);
}

inline void from_factors(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(2, 3, 3);
  const auto l = matrices<double>(2, 3, 3);
  const auto pivots = column(matrices<int>(2, 3));
  const auto logs = one_each<double>(2);
  lu_factor(exec, a, pivots, one_each<int>(2));
  lu_unpack(exec, a, l, matrices<double>(2, 3, 3));
  lu_log_determinant(exec, a, pivots, one_each<double>(2), logs);
  const auto b = matrices<Complex>(2, 3);
  lu_solve(exec, matrices<Complex>(2, 3, 3), pivots, b, {Transpose::conjugate});
  out.add("l", l);
  out.add("logs", logs);
  out.add("b", b);

  pivots(1, 1) = 3;
  try {
    lu_solve(exec, a, pivots, l);
  } catch (const std::runtime_error&) {
    return;
  }
  throw std::logic_error("bad pivots were accepted");
}

/// The first system is singular, and takes no part in the rounds.
template <int Order>
void condition(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(2, Order, Order);
  const auto norms = one_each<double>(2);
  const auto estimates = one_each<double>(2);
  a(0, 1, 1) = 0;
  one_norm(exec, a, norms);
  lu_condition(exec, a, norms, estimates);
  out.add("estimates", estimates);
}

template <int Lower, int Upper>
void banded(const Reference& exec, Outputs& out) {
  const auto band = matrices<double>(1, 2 * Lower + Upper + 1, 16);
  const auto b = matrices<double>(1, 16);
  const auto pivots = column(matrices<int>(1, 16));
  banded_factor(exec, band, Lower, Upper, pivots, one_each<int>(1));
  banded_solve(exec, band, Lower, Upper, pivots, b);
  out.add("b", b);
}

inline void tridiagonal(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(3, 70, 3);
  const auto b = matrices<double>(3, 70, 2);
  const auto status = one_each<int>(3);
  for (int i = 0; i < 48; ++i) {
    a(0, i, 1) += 2;  // these parts are dominant, and leave their links' changes unwritten
  }
  for (const bool periodic : {false, true}) {
    TridiagonalFactors<double, Reference> factors;
    tridiagonal_solve(exec, column(a, 0), column(a, 1), column(a, 2), b, status, {periodic});
    tridiagonal_factor(exec, column(a, 0), column(a, 1), column(a, 2), factors, status, {periodic});
    tridiagonal_solve(exec, factors, b);
  }
  out.add("b", b);
  out.add("status", status);
}

/// Each team solves twice with one workspace.
struct SolveTwice : test::SolveInKernel<Reference, Complex> {
  void operator()(const Member& member) const {
    SolveInKernel::operator()(member);
    member.team_barrier();
    const Scratch workspace(member.team_scratch(1), workspace_size());
    for (int turn = 0; turn < 2 && solver == test::Solver::periodic; ++turn) {
      const auto diagonal = Kokkos::subview(a, 0, Kokkos::ALL, 0);
      const auto side = Kokkos::subview(b, 0, Kokkos::ALL, 0);
      if (team::tridiagonal_solve(member, diagonal, diagonal, diagonal, side, workspace, {true}) == bad_arguments) {
        throw std::logic_error("good arguments were rejected");
      }
    }
  }
};

inline void in_a_kernel(const Reference& exec, Outputs& out) {
  for (const test::Solver solver :
       {test::Solver::transposed, test::Solver::fused, test::Solver::banded, test::Solver::periodic}) {
    const SolveTwice kernel{{solver, true, matrices<Complex>(1, 9, 9), matrices<Complex>(1, 9, 2),
                             column(matrices<int>(1, 9)), column(matrices<int>(1, 5))}};
    const auto bytes = Kokkos::PerTeam(SolveTwice::Scratch::shmem_size(kernel.workspace_size()));
    Kokkos::parallel_for(
        "solve in a kernel",
        Kokkos::TeamPolicy<Reference>(exec, 1, 5, 2).set_scratch_size(0, bytes).set_scratch_size(1, bytes), kernel);
    out.add("b" + std::to_string(static_cast<int>(solver)), kernel.b);
  }
}

inline void empty_systems(const Reference& exec, Outputs& out) {
  const auto status = one_each<int>(3);
  lu_factor(exec, Kokkos::View<double***, Kokkos::HostSpace>("a", 3, 0, 0),
            Kokkos::View<int**, Kokkos::HostSpace>("pivots", 3, 0), status);
  out.add("status", status);
}

inline void block_jacobi(const Reference& exec, Outputs& out) {
  Context context(exec);
  const test::Refined<double, Reference> refined = test::refine_fixed_system<double>(context);
  out.add("errors", refined.errors);
  out.add("x", refined.x);
}

}  // namespace tessel::own::lu
