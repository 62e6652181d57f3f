// The workloads of own_workloads.hpp for the dense solvers.
#pragma once

#include <stdexcept>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>

#include "check/own_matrices.hpp"
#include "toolchains/pinned_refinement.hpp"

namespace tessel::own::lu {

template <int Count, int Order, int Sides = 2>
void dense(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(Count, Order, Order);
  const auto b = matrices<double>(Count, Order, Sides);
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

/// With blocks of more than one panel, a tall block takes one launch.
template <int Rows, int Cols, int Block>
void blocked(const Reference& exec, Outputs& out) {
  detail::lu::tuning::Blocking blocking{Block, 0};
  blocking.least_entries_to_hide_a_block = 0;
  blocking.least_order_to_transpose = 0;
  const auto a = matrices<double>(1, Rows, Cols);
  const auto pivots = matrices<int>(1, Cols);
  const auto status = matrices<int>(1, 1);
  detail::Workspace<Reference> workspace(exec);
  detail::lu::gpu_factor_and_solve(
      workspace,
      detail::lu::FactorJob<double>{
          1, detail::lu::matrices<double, 1>(a), detail::lu::matrices<int, 1>(pivots), {status.data()}, true},
      {}, blocking);
  out.add("a", a);
}

/// A large interleaved batch is factored in a copy.
inline void deinterleaved(const Reference& exec, Outputs& out) {
  const auto storage = matrices<double>(4, 65, 2);
  const Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace> a(storage.data(), 4, 65, 2);
  lu_factor(exec, a, column(matrices<int>(4, 2)), one_each<int>(4));
  out.add("a", a);
}

/// Pivots that tie take a second search.
inline void ties(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(1, 70, 3);
  Kokkos::deep_copy(a, 1.0);
  lu_factor(exec, a, column(matrices<int>(1, 3)), one_each<int>(1));
  out.add("a", a);
}

inline void many_sides(const Reference& exec, Outputs& out) {
  const auto b = matrices<double>(1, 97, 2);
  const auto a = matrices<double>(1, 97, 97);
  const auto pivots = matrices<int>(1, 97);
  for (int k = 0; k < 97; ++k) {
    pivots(0, k, 0) = (k + 97) / 2;
  }
  detail::lu::blocked_substitute(exec,
                                 detail::lu::SubstituteJob<double>{1, detail::lu::matrices<double, 1>(a).read_only(),
                                                                   detail::lu::matrices<int, 1>(pivots).read_only(),
                                                                   detail::lu::matrices<double, 1>(b)});
  out.add("b", b);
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

inline std::vector<Workload> dense_workloads() {
  return {{"tiny LU", dense<3, 4>},
          {"interleaved LU", interleaved},
          {"small LU", dense<1, 34>},
          {"blocked LU", dense<1, 67>},
          {"panels with look-ahead", blocked<610, 98, 32>},
          {"a block in one launch", blocked<642, 130, 64>},
          {"transposed LU", blocked<66, 66, 32>},
          {"LU of a copy", deinterleaved},
          {"pivots that tie", ties},
          {"many sides", many_sides},
          {"a thread for each side", dense<1, 9, 40>},
          {"a panel in place", blocked<2050, 2, 32>},
          {"empty systems", empty_systems},
          {"uses of factors", from_factors},
          {"condition", condition<6>},
          {"block Jacobi", block_jacobi}};
}

}  // namespace tessel::own::lu
