// The tridiagonal solve within a user's kernel: a group runs the phases, with a barrier after each.
#pragma once

#include <tessel/detail/lu/in_kernel.hpp>
#include <tessel/detail/tridiagonal/check_in_kernel.hpp>
#include <tessel/detail/tridiagonal/in_order_by_lanes.hpp>

namespace tessel::detail::tridiagonal {

template <class Group>
struct GroupPhases {
  const Group& team;

  template <class Step>
  TESSEL_FUNCTION void operator()(const char* /*label*/, i64 count, const Step& step) const {
    team.each(static_cast<int>(count), [&](int i) { step(i); });
    team.barrier();  // the next phase reads what other threads wrote in this one
  }
};

/// The first warp of a user's team, as a launch of that one warp.
template <class Warp>
struct LoneWarp : Warp {
  TESSEL_FUNCTION static int index() { return 0; }
  TESSEL_FUNCTION static int warps() { return 1; }
  TESSEL_FUNCTION static int warp() { return 0; }
  TESSEL_FUNCTION u32 ballot(bool flag) const { return this->any(flag) ? 1 : 0; }
};

/// On a CPU, compiled code keeps U on the stack, and so eliminates no row twice. Nor does the step, for one chunk.
template <class T>
struct SolveOneInOrder {
  SolveInOrder<T> step;

  TESSEL_FUNCTION void operator()(i64 item) const {
#if TESSEL_HOST_PASS
    if (chunks_of<T>(step.job.n()) > 1 && lu::suits_compiled_code(step.job.n())) {
      TridiagonalJob<std::conditional_t<is_real<T>, T, std::complex<RealOf<T>>>> job;
      static_assert(sizeof job == sizeof step.job);
      __builtin_memcpy(static_cast<void*>(&job), &step.job, sizeof job);
      cpu_solve_in_order(job, item);
      return;
    }
#endif
    step(item);
  }
};

/// For a system that is not partitioned.
template <class Group, class T>
TESSEL_FUNCTION void solve_by_threads(const Group& team, const TridiagonalJob<T>& job, T* workspace) {
  const GroupPhases<Group> run{team};
  clear_shared_status(run, job);
  run("", job.n() > 0 ? job.items() : 0, SolveOneInOrder<T>{{job, workspace, /*interleave=*/true}});
}

/// `Rank` is that of the sides.
template <int Rank, class Group, class T>
TESSEL_FUNCTION void solve_in_order(const Group& team, const TridiagonalJob<T>& job, T* workspace) {
  solve_by_threads(team, job, workspace);
}

/// On a GPU, a few sides share the lanes of the first warp instead. A kernel that has one side then has only that code.
template <int Rank, class Member, class T, std::enable_if_t<UsersWarps<Member>::gpu, int> = 0>
TESSEL_FUNCTION void solve_in_order(const UserTeamGroup<Member>& team, const TridiagonalJob<T>& job, T* workspace) {
  using Warp = LoneWarp<decltype(UsersWarps<Member>{team.member}.first_warp())>;
  const Warp warp{UsersWarps<Member>{team.member}.first_warp()};
  if (Rank > 1 && 2 * job.sides() > warp.lanes()) {
    solve_by_threads(team, job, workspace);
    return;
  }
  clear_shared_status(GroupPhases<UserTeamGroup<Member>>{team}, job);
  if (job.n() > 0 && warp.has_caller()) {
    const WarpCrews::Crew<Warp> crew(warp);
    const int width = min(chunks_of<T>(job.n()), warp.lanes() / job.sides());
    run_by_lanes(SolveInOrder<T>{job, workspace, false}, ItemLanes<T, WarpCrews::Crew<Warp>>(crew, job, width));
  }
  team.barrier();  // the solution and the status are stored before other threads read them
}

/// The first element of the workspace holds a team's status.
template <class T>
TESSEL_FUNCTION constexpr i64 group_workspace(i64 n, i64 sides, Options options) {
  return 1 + max<i64>(sides, 1) * tridiagonal_workspace_of_item<T, false>(n, options);
}

template <class Group, class Lower, class Diagonal, class Upper, class B, class Work>
TESSEL_FUNCTION int solve_tridiagonal_by(const Group& team, const Lower& lower, const Diagonal& diagonal,
                                         const Upper& upper, const B& b, const Work& workspace, Options options) {
  using Traits = lu::SystemTraits<Diagonal, 1>;
  using T = ElementOf<Diagonal>;
  static_assert(Traits::readable && Traits::batched == 0 && Traits::template reads<Lower, 1, T> &&
                    Traits::template reads<Upper, 1, T> && Traits::template solves<B> &&
                    Traits::template writes<Work, 1, T>,
                "tessel::tridiagonal_solve in a kernel takes Views of one type, which is float, double or "
                "Kokkos::complex: three diagonals, a writable b of rank 1 or 2, and a writable workspace of rank 1");
  constexpr bool single_thread = std::is_same_v<Group, SingleThread>;
  int own_status = 0;
  const TridiagonalJob<T> job{1,
                              1,
                              {lu::matrices<const T, 0>(lower)},
                              {lu::matrices<const T, 0>(diagonal)},
                              {lu::matrices<const T, 0>(upper)},
                              {lu::matrices<T, 0>(b)},
                              {single_thread ? &own_status : reinterpret_cast<int*>(workspace.data())},
                              options,
                              single_thread};
  const int n = job.n();
  if (job.lower.rows != n || job.upper.rows != n || job.b.rows != n || !workspace.span_is_contiguous() ||
      static_cast<i64>(workspace.extent(0)) < group_workspace<T>(n, job.b.cols, options)) {
    return lu::reject_arguments(team);
  }
  compiler_barrier();  // the status is an int, in memory that the caller uses as T
  const int status = with_subnormals([&] {
    if (job.partitioned()) {
      check_and_solve(GroupPhases<Group>{team}, job, workspace.data() + 1);
    } else {
      solve_in_order<ViewTraits<B>::rank>(team, job, workspace.data() + 1);
    }
    return job.status_of(0);
  });
  compiler_barrier();
  team.barrier();  // all have the status before the workspace is used again
  return status;
}

}  // namespace tessel::detail::tridiagonal
