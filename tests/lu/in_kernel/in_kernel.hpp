// A user's kernel that calls the team:: or the thread:: forms, on one system in each team.
#pragma once

#include <tessel/banded.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

namespace tessel::test {

enum class Solver { dense, transposed, fused, banded, tridiagonal, periodic };

template <class Exec, class T>
struct SolveInKernel {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Scratch = Kokkos::View<T*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  static constexpr int lower_width = 2;
  static constexpr int upper_width = 3;

  Solver solver;
  bool by_team;
  View<T***> a;  // dense, a band, or three diagonals
  View<T***> b;
  View<int**> pivots;
  View<int**> status;  // as each thread got it
  Pivoting pivoting = Pivoting::partial;

  KOKKOS_INLINE_FUNCTION std::int64_t workspace_size() const {
    return tridiagonal_workspace<T>(b.extent(1), b.extent(2), {solver == Solver::periodic});
  }

  /// Kokkos 5 gives a host space only 32 KiB at level 0.
  static constexpr int scratch_level = detail::is_gpu<Exec> ? 0 : 1;

  /// With as many of the threads and lanes as the space allows.
  void run(const Exec& exec, int threads, int lanes) const {
    const bool on_gpu = detail::is_gpu<Exec>;
    Kokkos::TeamPolicy<Exec> policy(exec, a.extent_int(0),
                                    !by_team ? 1
                                    : on_gpu ? threads
                                             : std::min(threads, exec.concurrency()),
                                    by_team && on_gpu ? lanes : 1);
    Kokkos::parallel_for("solve in a kernel",
                         policy.set_scratch_size(scratch_level, Kokkos::PerTeam(Scratch::shmem_size(workspace_size()))),
                         *this);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Member& member) const {
    const int result = by_team ? with(member, member) : with(member);
    Kokkos::single(Kokkos::PerThread(member), [&] { status(member.league_rank(), member.team_rank()) = result; });
    if (by_team) {  // uses what the call promises at its end
      Kokkos::single(Kokkos::PerTeam(member), [&] { b(member.league_rank(), 0, 0) *= 2; });
    } else {
      b(member.league_rank(), 0, 0) *= 2;
    }
  }

 private:
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define TESSEL_EITHER(name)                                                                     \
  template <class... Arguments>                                                                 \
  KOKKOS_INLINE_FUNCTION static int name(const Member& member, const Arguments&... arguments) { \
    return team::name(member, arguments...);                                                    \
  }                                                                                             \
  template <class... Arguments>                                                                 \
  KOKKOS_INLINE_FUNCTION static int name(const Arguments&... arguments) {                       \
    return thread::name(arguments...);                                                          \
  }
  TESSEL_EITHER(lu_factor)
  TESSEL_EITHER(lu_solve)
  TESSEL_EITHER(solve)
  TESSEL_EITHER(banded_factor)
  TESSEL_EITHER(banded_solve)
  TESSEL_EITHER(tridiagonal_solve)
#undef TESSEL_EITHER

  /// `who` is the member, or nothing.
  template <class... Who>
  KOKKOS_INLINE_FUNCTION int with(const Member& member, const Who&... who) const {
    const auto all = Kokkos::ALL;
    const auto matrix = Kokkos::subview(a, member.league_rank(), all, all);
    const auto sides = Kokkos::subview(b, member.league_rank(), all, all);
    const auto rows = Kokkos::subview(pivots, member.league_rank(), all);
    if (solver == Solver::fused) {
      return solve(who..., matrix, sides, LuOptions{pivoting});
    }
    if (solver == Solver::banded) {
      const int result = banded_factor(who..., matrix, int{lower_width}, int{upper_width}, rows);
      return result + banded_solve(who..., matrix, int{lower_width}, int{upper_width}, rows, sides);
    }
    if (solver == Solver::dense || solver == Solver::transposed) {
      const int result = lu_factor(who..., matrix, rows, LuOptions{pivoting});
      return result + lu_solve(who..., matrix, rows, sides,
                               LuSolveOptions{solver == Solver::dense ? Transpose::none : Transpose::conjugate});
    }
    return tridiagonal_solve(who..., Kokkos::subview(matrix, all, 0), Kokkos::subview(matrix, all, 1),
                             Kokkos::subview(matrix, all, 2), sides,
                             Scratch(member.team_scratch(int{scratch_level}), workspace_size()),
                             TridiagonalOptions{solver == Solver::periodic});
  }
};

}  // namespace tessel::test
