// A user's kernel that factors and solves one band, and then solves again with the factors.
#pragma once

#include <tessel/banded.hpp>
#include <tessel/check.hpp>  // for Reference's PerThread

namespace tessel::test {

template <class Exec, class T>
struct BandInKernel {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;

  bool by_team;
  int lower;
  int upper;
  View<T**> band;
  View<int*> pivots;
  View<T**> b;
  View<int*> status;  // the sum of the two, as each thread got it
  Transpose transpose = Transpose::conjugate;
  Pivoting pivoting = Pivoting::partial;

  KOKKOS_INLINE_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    const LuSolveOptions options{transpose};
    int sum = 0;
    if (by_team) {
      sum = team::banded_factor_and_solve(member, band, lower, upper, pivots, b, {pivoting});
      sum += team::banded_solve(member, band, lower, upper, pivots, b, options);
    } else {
      sum = thread::banded_factor_and_solve(band, lower, upper, pivots, b, {pivoting});
      sum += thread::banded_solve(band, lower, upper, pivots, b, options);
    }
    Kokkos::single(Kokkos::PerThread(member), [&] { status(member.team_rank()) = sum; });
  }

  /// One team, with a thread for each status. On a GPU, a thread has several lanes.
  void run(const Exec& exec) const {
    const int lanes = by_team && detail::is_gpu<Exec> ? 4 : 1;
    Kokkos::parallel_for("band in a kernel", Kokkos::TeamPolicy<Exec>(exec, 1, status.extent_int(0), lanes), *this);
  }
};

/// gpu_blocked_factor of one band, as if a team had only `team_rows` threads, so that small panels count as tall.
template <class Exec, class Storage, class Pivots, class Status>
void factor_with_small_teams(Context<Exec>& context, const Storage& band, const detail::lu::Band& widths,
                             const Pivots& pivots, const Status& status, int team_rows, bool pivoting = true) {
  const detail::lu::SystemArguments<0> arguments("test", "band", band);
  auto&& workspace = detail::workspace_of(context);
  detail::banded::gpu_blocked_factor(
      workspace,
      detail::banded::factor_job<detail::ElementOf<Storage>>("test", arguments, band, widths, pivots, status, pivoting),
      team_rows);
}

}  // namespace tessel::test
