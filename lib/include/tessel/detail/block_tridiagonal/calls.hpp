// The calls of tessel/block_tridiagonal.hpp. Each checks its arguments, and makes a job of them.
#pragma once

#include <tessel/detail/block_tridiagonal/arguments.hpp>
#include <tessel/detail/block_tridiagonal/large_blocks_gpu.hpp>
#include <tessel/detail/block_tridiagonal/small_blocks_gpu.hpp>
#include <tessel/detail/core/call.hpp>

namespace tessel::detail::block_tridiagonal {

template <class Diagonal>
using TraitsOf = lu::SystemTraits<Diagonal, 3>;

template <class On, class Diagonal, bool Factors>
using ArgumentsOf = Arguments<lu::ScalarOn<SpaceOf<On>, ElementOf<Diagonal>>, TraitsOf<Diagonal>::batched, Factors>;

/// Asserts what both calls that factor ask of their Views, and returns whether it holds.
template <class Exec, class Lower, class Diagonal, class Upper, class Pivots, class Status>
constexpr bool can_factor() {
  using Traits = TraitsOf<Diagonal>;
  using T = ElementOf<Diagonal>;
  constexpr bool blocks_fit =
      Traits::writable && Traits::template reads<Lower, 3, T> && Traits::template writes<Upper, 3, T>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 2, int>;
  constexpr bool ints_fit = pivots_fit && Traits::template writes<Status, 0, int>;
  static_assert(
      blocks_fit,
      "tessel::block_tridiagonal_factor: lower, diagonal and upper must be Views of one type, which is float, "
      "double or Kokkos::complex, and of one rank, 3 or 4; and diagonal and upper writable");
  static_assert(ints_fit || !blocks_fit,
                "tessel::block_tridiagonal_factor: pivots and status must be writable Views of int, of one and three "
                "ranks less than diagonal");
  static_assert(can_reach<Exec, Lower, Diagonal, Upper, Pivots, Status>,
                "tessel::block_tridiagonal_factor: the execution space cannot access lower, diagonal, upper, pivots or "
                "status");
  return blocks_fit && ints_fit;
}

/// The same for the right-hand sides of both calls that solve.
template <class Exec, class Diagonal, class B>
constexpr bool can_solve_for() {
  using Traits = TraitsOf<Diagonal>;
  using T = ElementOf<Diagonal>;
  constexpr bool one_side = Traits::template writes<B, 2, T>;
  constexpr bool fits = one_side || Traits::template writes<B, 3, T>;
  static_assert(
      fits || !Traits::readable,
      "tessel::block_tridiagonal_solve: b must be a writable View of diagonal's type, of its rank or one less");
  static_assert(can_reach<Exec, B>, "tessel::block_tridiagonal_solve: the execution space cannot access b");
  return fits;
}

template <class Exec, class T>
void run(Workspace<Exec>& workspace, const Job<T>& job) {
  if (job.count == 0 || job.n == 0 || job.m() == 0 || (job.sides() == 0 && !job.factors())) {
    for_each_index(workspace, "tessel::lu::status", job.factors() ? job.count : 0, Zero<int>{job.status});
  } else if constexpr (is_gpu<Exec>) {
    job.m() <= tuning::register_order<T> ? launch_small_blocks(workspace.exec(), job)
                                         : run_large_blocks(workspace, job);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_run(teams, job);
  }
}

template <class On, class Lower, class Diagonal, class Upper, class Pivots, class Status>
void factor(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const Pivots& pivots,
            const Status& status, bool pivoting) {
  if constexpr (can_factor<SpaceOf<On>, Lower, Diagonal, Upper, Pivots, Status>()) {
    ArgumentsOf<On, Diagonal, true> arguments("block_tridiagonal_factor", lower, diagonal, upper, pivots);
    arguments.take_status(status, pivoting);
    auto&& workspace = workspace_of(on);
    run(workspace, arguments.job());
  }
}

template <class On, class Lower, class Diagonal, class Upper, class Pivots, class B>
void solve(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const Pivots& pivots, const B& b) {
  using Traits = TraitsOf<Diagonal>;
  using T = ElementOf<Diagonal>;
  constexpr bool factors_fit = Traits::readable && Traits::template reads<Lower, 3, T> &&
                               Traits::template reads<Upper, 3, T> && Traits::template reads<Pivots, 2, int>;
  static_assert(
      factors_fit,
      "tessel::block_tridiagonal_solve: lower, diagonal, upper and pivots must be as block_tridiagonal_factor "
      "takes them");
  static_assert(can_reach<SpaceOf<On>, Lower, Diagonal, Upper, Pivots>,
                "tessel::block_tridiagonal_solve: the execution space cannot access lower, diagonal, upper or pivots");
  if constexpr (factors_fit && can_solve_for<SpaceOf<On>, Diagonal, B>()) {
    ArgumentsOf<On, Diagonal, false> arguments("block_tridiagonal_solve", lower, diagonal, upper, pivots);
    arguments.take_sides(b);
    auto job = arguments.job();
    auto&& workspace = workspace_of(on);
    job.error_flag =
        validate(workspace, "tessel::validate::pivots", job.count * job.n * job.m(),
                 PivotIsRowOfBlock{job.pivots, job.n, pivots.span_is_contiguous()}, DataFault::pivot_out_of_range);
    run(workspace, job);
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Lower, class Diagonal, class Upper, class Pivots, class B, class Status>
void factor_and_solve(On& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const Pivots& pivots,
                      const B& b, const Status& status, bool pivoting) {
  using Exec = SpaceOf<On>;
  if constexpr (can_factor<Exec, Lower, Diagonal, Upper, Pivots, Status>() && can_solve_for<Exec, Diagonal, B>()) {
    ArgumentsOf<On, Diagonal, true> arguments("block_tridiagonal_factor_and_solve", lower, diagonal, upper, pivots);
    arguments.take_sides(b);
    arguments.take_status(status, pivoting);
    auto&& workspace = workspace_of(on);
    run(workspace, arguments.job());
  }
}

}  // namespace tessel::detail::block_tridiagonal
