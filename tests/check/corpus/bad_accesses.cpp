// Reads of memory that nothing wrote, and accesses out of bounds.
#include <cstring>

#include "check/corpus/corpus.hpp"

namespace tessel::corpus {

TESSEL_CASE(uninitialised, ScratchIsTakenForZero) {
  const Array<Exec> sums("sums", teams);
  Kokkos::parallel_for(
      "count", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> count(team.team_scratch(0), 1);
        if (!faulty && team.team_rank() == 0) {
          count(0) = 0;
        }
        team.team_barrier();
        Kokkos::atomic_add(&count(0), 1);
        team.team_barrier();
        Kokkos::single(Kokkos::PerTeam(team), [&] { sums(team.league_rank()) = count(0); });
      });
  out.add("sums", sums);
}

TESSEL_CASE(uninitialised, LastTileIsNotPadded) {
  const int n = all_threads - 1;
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "stage", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> tile(team.team_scratch(0), threads);
        if (global_rank(team) < n || !faulty) {
          tile(team.team_rank()) = 1;
        }
        team.team_barrier();
        got(global_rank(team)) = tile(threads - 1 - team.team_rank());
      });
  out.add("got", got);
}

TESSEL_CASE(uninitialised, ScratchIsTakenToOutliveALaunch) {
  const Array<Exec> got("got", all_threads);
  for (const int launch : {0, 1}) {
    Kokkos::parallel_for(
        "keep", league(exec, 1, 1), KOKKOS_LAMBDA(const Member<Exec>& team) {
          const Scratch<Exec> kept(team.team_scratch(1), threads);
          if (launch == 0 || !faulty) {
            kept(team.team_rank()) = 5;
          }
          got(global_rank(team)) += kept(team.team_rank());
        });
  }
  out.add("got", got);
}

TESSEL_CASE(uninitialised, ViewIsAddedToWithoutAStart) {
  const auto y = unwritten<Exec, double>("y", 100);
  if (!faulty) {
    Kokkos::deep_copy(exec, y, 0.0);
  }
  Kokkos::parallel_for(
      "axpy", loop(exec, 100), KOKKOS_LAMBDA(int i) { y(i) += 2 * i; });
  out.add("y", y);
}

TESSEL_CASE(uninitialised, OneByteIsLeftOut) {
  const auto marks = unwritten<Exec, unsigned char>("marks", 100);
  Kokkos::parallel_for(
      "mark", loop(exec, 100), KOKKOS_LAMBDA(int i) {
        if (i != 41 || !faulty) {
          marks(i) = static_cast<unsigned char>(155 + i);
        }
      });
  int sum = 0;
  Kokkos::parallel_reduce(
      "sum", loop(exec, 100), KOKKOS_LAMBDA(int i, int& part) { part += marks(i); }, sum);
  out.add("sum", sum);
}

TESSEL_CASE(uninitialised, HostCopiesOneTooFew) {
  const auto x = unwritten<Exec>("x", 100);
  const Kokkos::pair<int, int> part(0, faulty ? 99 : 100);
  Kokkos::deep_copy(Kokkos::subview(x, part), Kokkos::subview(counting(exec, "host", 100), part));
  int sum = 0;
  Kokkos::parallel_reduce(
      "sum", loop(exec, 100), KOKKOS_LAMBDA(int i, int& total) { total += x(i); }, sum);
  out.add("sum", sum);
}

TESSEL_CASE(out_of_bounds, DifferenceReadsPastTheEnd) {
  const Array<Exec> x = counting(exec, "x", 101);
  const Array<Exec> steps("steps", 101);
  Kokkos::parallel_for(
      "difference", loop(exec, faulty ? 101 : 100), KOKKOS_LAMBDA(int i) { steps(i) = x.data()[i + 1] - x(i); });
  out.add("steps", steps);
}

TESSEL_CASE(out_of_bounds, DifferenceReadsBeforeTheStart) {
  const Array<Exec> x = counting(exec, "x", 100);
  const Array<Exec> steps("steps", 100);
  Kokkos::parallel_for(
      "difference", Kokkos::RangePolicy<Exec>(exec, faulty ? 0 : 1, 100),
      KOKKOS_LAMBDA(int i) { steps(i) = x(i) - x.data()[i - 1]; });
  out.add("steps", steps);
}

TESSEL_CASE(out_of_bounds, OddLengthIsWrittenOnePast) {
  const Array<Exec> x("x", 33);
  Kokkos::parallel_for(
      "fill", loop(exec, faulty ? 34 : 33), KOKKOS_LAMBDA(int i) { x(i) = i; });
  out.add("x", x);
}

TESSEL_CASE(out_of_bounds, LastTeamHasNoGuard) {
  const int n = all_threads - 50;
  const Array<Exec, double> x("x", n);
  Kokkos::parallel_for(
      "fill", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        if (faulty || global_rank(team) < n) {
          x(global_rank(team)) = 1;
        }
      });
  out.add("x", x);
}

TESSEL_CASE(out_of_bounds, ColumnPastTheLast) {
  const Kokkos::View<int**, Kokkos::LayoutLeft, typename Exec::memory_space> grid("grid", 10, 4);
  Kokkos::parallel_for(
      "last_column", loop(exec, 10), KOKKOS_LAMBDA(int i) { grid(i, faulty ? 4 : 3) = i; });
  out.add("grid", grid);
}

TESSEL_CASE(out_of_bounds, ScratchHaloWasNotRequested) {
  const Array<Exec> got("got", all_threads);
  auto policy = league(exec);
  policy.set_scratch_size(0, Kokkos::PerTeam((faulty ? threads : threads + 2) * sizeof(int)));
  Kokkos::parallel_for(
      "halo", policy, KOKKOS_LAMBDA(const Member<Exec>& team) {
        int* const tile = static_cast<int*>(team.team_scratch(0).get_shmem(threads * sizeof(int)));
        tile[team.team_rank() + 1] = 1;
        got(global_rank(team)) = tile[team.team_rank() + 1];
      });
  out.add("got", got);
}

TESSEL_CASE(out_of_bounds, SecondScratchViewDoesNotFit) {
  const Array<Exec> got("got", all_threads);
  auto policy = league(exec);
  policy.set_scratch_size(0, Kokkos::PerTeam((faulty ? 1 : 2) * Scratch<Exec>::shmem_size(threads)));
  Kokkos::parallel_for(
      "two_tiles", policy, KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> first(team.team_scratch(0), threads);
        const Scratch<Exec> second(team.team_scratch(0), threads);
        first(team.team_rank()) = second(team.team_rank()) = 1;
        team.team_barrier();
        got(global_rank(team)) = first(0) + second(0);
      });
  out.add("got", got);
}

TESSEL_CASE(out_of_bounds, CopyIsTooLong) {
  const Array<Exec> from = counting(exec, "from", 200);
  const Array<Exec> to("to", 96);
  Kokkos::parallel_for(
      "copy", loop(exec, 1),
      KOKKOS_LAMBDA(int) { memcpy(to.data(), from.data(), (faulty ? from : to).size() * sizeof(int)); });
  out.add("to", to);
}

}  // namespace tessel::corpus
