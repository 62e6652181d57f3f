// Barriers that not all threads share, and waits that never end.
#include "check/corpus/corpus.hpp"

namespace tessel::corpus {

TESSEL_CASE(divergent_barrier, IdleThreadsReturnEarly) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "early_return", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const bool idle = global_rank(team) >= all_threads - 10;
        if (idle && faulty) {
          return;
        }
        team.team_barrier();
        got(global_rank(team)) = idle ? 0 : 1;
      });
  out.add("got", got);
}

/// It passes wherever the team's size divides the loop's.
TESSEL_CASE(divergent_barrier, BarrierInALoopOverThreads) {
  const Array<Exec> got("got", 16);
  Kokkos::parallel_for(
      "rows", Kokkos::TeamPolicy<Exec>(exec, 1, Kokkos::AUTO, 32), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 16), [&](int i) {
          Kokkos::single(Kokkos::PerThread(team), [&] { got(i) = i; });
          if (faulty) {
            team.team_barrier();
          }
        });
      });
  out.add("got", got);
}

TESSEL_CASE(divergent_barrier, EachBranchHasItsOwnBarrier) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "two_barriers", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        // NOLINTNEXTLINE(bugprone-branch-clone): the fault
        if ((faulty ? team.team_rank() : team.league_rank()) % 2 == 0) {
          team.team_barrier();
        } else {
          team.team_barrier();
        }
        got(global_rank(team)) = 1;
      });
  out.add("got", got);
}

template <class Team>
KOKKOS_INLINE_FUNCTION void store_and_wait(const Team& team, int& place, int value) {
  place = value;
  team.team_barrier();
  place += value;
}

TESSEL_CASE(divergent_barrier, EachBranchCallsAHelperThatWaits) {
  const Array<Exec> odd("odd", all_threads);
  const Array<Exec> even("even", all_threads);
  Kokkos::parallel_for(
      "helper", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        if ((faulty ? team.team_rank() : team.league_rank()) % 2 == 0) {
          store_and_wait(team, even(global_rank(team)), 2);
          Kokkos::atomic_add(&even(global_rank(team)), 1);
        } else {
          store_and_wait(team, odd(global_rank(team)), 1);
        }
      });
  out.add("odd", odd);
  out.add("even", even);
}

TESSEL_CASE(divergent_barrier, BarrierInAnUnevenTeamLoop) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "uneven", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, faulty ? 100 : 128), [&](int i) {
          got(global_rank(team)) += i;
          team.team_barrier();
        });
      });
  out.add("got", got);
}

TESSEL_CASE(divergent_barrier, ReductionWithinSingle) {
  const Array<Exec> sums("sums", teams);
  Kokkos::parallel_for(
      "reduce", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int sum = 0;
        if (team.team_rank() == 0 || !faulty) {
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(team, 100), [](int i, int& part) { part += i; }, sum);
        }
        team.team_barrier();
        Kokkos::single(Kokkos::PerTeam(team), [&] { sums(team.league_rank()) = sum; });
      });
  out.add("sums", sums);
}

TESSEL_CASE(divergent_barrier, OneLaneStartsAVectorReduction) {
  const Array<Exec> sums("sums", all_threads / 8);
  Kokkos::parallel_for(
      "lanes", league(exec, 8), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int own_lane = 0;
        int sum = 0;
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8), [&](int lane) { own_lane = lane; });
        if (own_lane == 0 || !faulty) {
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, 20), [](int i, int& part) { part += i; }, sum);
        }
        team.team_barrier();
        Kokkos::single(Kokkos::PerThread(team), [&] { sums(global_rank(team)) = sum; });
      });
  out.add("sums", sums);
}

TESSEL_CASE(hang, CountIsOneShort) {
  const Array<Exec> arrived("arrived", teams);
  Kokkos::parallel_for(
      "count_in", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int& count = arrived(team.league_rank());
        if (team.team_rank() > 0) {
          Kokkos::atomic_add(&count, 1);
        }
        while (team.team_rank() == 0 && peek(count) < (faulty ? threads : 32)) {
        }
      });
  out.add("arrived", arrived);
}

TESSEL_CASE(hang, TeamsWaitForOneThatCannotStart) {
  const int tiles = faulty ? 20000 : 50;
  const Array<Exec> ticket("ticket", 1);
  const Array<Exec> done("done", tiles + 1);
  Kokkos::parallel_for(
      "chain", Kokkos::TeamPolicy<Exec>(exec, tiles, 32), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          const int tile = faulty ? tiles - 1 - team.league_rank() : Kokkos::atomic_fetch_add(&ticket(0), 1);
          while (tile > 0 && peek(done(tile)) == 0) {
          }
          Kokkos::atomic_exchange(&done(tile + 1), 1);
        });
      });
  out.add("done", done);
}

TESSEL_CASE(hang, LockIsKeptOnOnePath) {
  const Array<Exec> lock("lock", 1);
  Kokkos::parallel_for(
      "locked", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          while (Kokkos::atomic_compare_exchange(&lock(0), 0, 1) != 0) {
          }
          if (team.league_rank() % 2 == 0 || !faulty) {
            Kokkos::atomic_exchange(&lock(0), 0);
          }
        });
      });
  out.add("lock", lock);
}

TESSEL_CASE(hang, FlagIsRaisedPastTheBarrier) {
  const Array<Exec> flags("flags", teams);
  Kokkos::parallel_for(
      "flag", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int& flag = flags(team.league_rank());
        if (team.team_rank() == threads - 1 && !faulty) {
          Kokkos::atomic_exchange(&flag, 1);
        }
        while (team.team_rank() == 0 && peek(flag) == 0) {
        }
        team.team_barrier();
        Kokkos::atomic_exchange(&flag, 1);
      });
  out.add("flags", flags);
}

TESSEL_CASE(hang, WorkQueueNeverDrains) {
  const Array<Exec> left("left", 2);  // tasks taken, and tasks finished
  Kokkos::parallel_for(
      "drain", Kokkos::TeamPolicy<Exec>(exec, 3, 4), KOKKOS_LAMBDA(const Member<Exec>& team) {
        for (int finished = 0; finished < 20;) {
          Kokkos::single(
              Kokkos::PerTeam(team),
              [&](int& now) {
                const int task = peek(left(0));
                if (task < 20 && Kokkos::atomic_compare_exchange(&left(0), task, task + 1) == task &&
                    (task != 7 || !faulty)) {
                  Kokkos::atomic_add(&left(1), 1);
                }
                now = peek(left(1));
              },
              finished);
        }
      });
  out.add("left", left);
}

}  // namespace tessel::corpus
