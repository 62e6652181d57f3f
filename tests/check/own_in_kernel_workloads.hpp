// The workloads of own_workloads.hpp for the solves within a user's kernel.
#pragma once

#include <stdexcept>
#include <tuple>

#include "check/own_matrices.hpp"
#include "lu/in_kernel/in_kernel.hpp"

namespace tessel::own::lu {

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
    out.add(std::string("b").append(std::to_string(static_cast<int>(solver))), kernel.b);
  }
}

/// The first warp of each team takes the system, and transposes it if its rows are contiguous.
inline void in_a_warp(const Reference& exec, Outputs& out) {
  using test::Solver;
  for (const auto& [n, by_rows, solver] : {std::tuple(7, false, Solver::fused),
                                           {7, true, Solver::dense},
                                           {4, false, Solver::fused},
                                           {3, true, Solver::fused}}) {
    const auto columns = matrices<Complex>(1, n, n);
    columns(0, 0, 0) = 0;  // so that rows are swapped
    const Strided<Complex***> rows(columns.data(), Kokkos::LayoutStride(1, n * n, n, n, n, 1));
    const test::SolveInKernel<Reference, Complex> kernel{solver,
                                                         true,
                                                         by_rows ? rows : columns,
                                                         matrices<Complex>(1, n, n > 4 ? 2 : 1),
                                                         column(matrices<int>(1, n)),
                                                         column(matrices<int>(1, 2))};
    kernel.run(exec, 2, 4);
    out.add(std::to_string(n) + (by_rows ? " by rows" : " by columns"), kernel.b);
  }
}

inline void tridiagonal_in_a_warp(const Reference& exec, Outputs& out) {
  const test::SolveInKernel<Reference, Complex> kernel{test::Solver::tridiagonal,    true,
                                                       matrices<Complex>(1, 19, 3),  matrices<Complex>(1, 19, 1),
                                                       column(matrices<int>(1, 19)), column(matrices<int>(1, 2))};
  kernel.run(exec, 2, 4);
  out.add("b", kernel.b);
}

inline std::vector<Workload> in_kernel_workloads() {
  return {{"a tridiagonal solve in a warp", tridiagonal_in_a_warp},
          {"solves in a kernel", in_a_kernel},
          {"solves in a warp", in_a_warp}};
}

}  // namespace tessel::own::lu
