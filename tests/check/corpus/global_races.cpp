// Races between teams, and between the iterations of a loop.
#include <cstring>

#include "check/corpus/corpus.hpp"

namespace tessel::corpus {

TESSEL_CASE(race, TeamsAddToOneTotal) {
  const Array<Exec, double> total("total", 1);
  Kokkos::parallel_for(
      "total", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          if (faulty) {
            total(0) += 0.5;
          } else {
            Kokkos::atomic_add(&total(0), 0.5);
          }
        });
      });
  out.add("total", total);
}

TESSEL_CASE(race, TeamBarrierIsTakenForAGlobalOne) {
  const Array<Exec> sent("sent", teams);
  const Array<Exec> got("got", teams);
  for (const int phase : {0, 1}) {
    Kokkos::parallel_for(
        "pass_on", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
          const int own = team.league_rank();
          if (phase == 0 && team.team_rank() == 0) {
            sent(own) = own;
          }
          team.team_barrier();
          if (phase == (faulty ? 0 : 1) && team.team_rank() == 0) {
            got(own) = sent((own + teams - 1) % teams);
          }
        });
  }
  out.add("got", got);
}

/// Team 0 waits for what team 1 sends.
enum class Lapse { none, no_fence_before_flag, no_fence_after_flag, flag_first };

template <class Exec>
void publish(const Exec& exec, Lapse lapse, Outputs& out) {
  const Array<Exec> message("message", threads);
  const Array<Exec> flag("flag", 1);
  const Array<Exec> got("got", threads);
  Kokkos::parallel_for(
      "publish", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const int t = team.team_rank();
        if (team.league_rank() == 1 && lapse != Lapse::flag_first) {
          message(t) = t;
        }
        team.team_barrier();
        if (team.league_rank() == 1 && t == 0) {
          if (lapse != Lapse::no_fence_before_flag) {
            Kokkos::memory_fence();
          }
          Kokkos::atomic_exchange(&flag(0), 1);
        } else if (team.league_rank() == 0 && t == 0) {
          while (peek(flag(0)) == 0) {
          }
          if (lapse != Lapse::no_fence_after_flag) {
            Kokkos::memory_fence();
          }
        }
        team.team_barrier();
        if (team.league_rank() == 0) {
          got(t) = message(t);
        } else if (team.league_rank() == 1 && lapse == Lapse::flag_first) {
          message(t) = t;
        }
      });
  out.add("got", got);
}

TESSEL_CASE(race, FlagHasNoFenceBefore) { publish(exec, faulty ? Lapse::no_fence_before_flag : Lapse::none, out); }
TESSEL_CASE(race, FlagHasNoFenceAfter) { publish(exec, faulty ? Lapse::no_fence_after_flag : Lapse::none, out); }
TESSEL_CASE(race, FlagIsRaisedBeforeTheData) { publish(exec, faulty ? Lapse::flag_first : Lapse::none, out); }

TESSEL_CASE(race, LookBackFencesOnlyItsFirstMessage) {
  const int tiles = 40;
  const Array<Exec> ticket("ticket", 1);
  const Array<Exec> state("state", tiles);  // 1 once `own` is there, and 2 once `total` is
  const Array<Exec> own("own", tiles);
  const Array<Exec> total("total", tiles);
  Kokkos::parallel_for(
      "look_back", Kokkos::TeamPolicy<Exec>(exec, tiles, 32), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          volatile int* const states = state.data();
          const int tile = Kokkos::atomic_fetch_add(&ticket(0), 1);
          own(tile) = tile;
          Kokkos::memory_fence();
          states[tile] = 1;
          int sum = tile;
          for (int earlier = tile - 1, seen = 0; earlier >= 0 && seen != 2; --earlier) {
            while ((seen = states[earlier]) == 0) {
            }
            Kokkos::memory_fence();
            sum += seen == 2 ? total(earlier) : own(earlier);
          }
          total(tile) = sum;
          if (!faulty) {
            Kokkos::memory_fence();
          }
          states[tile] = 2;
        });
      });
  out.add("total", total);
}

TESSEL_CASE(race, LastTeamSumsBeforeAllHaveWritten) {
  const Array<Exec> parts("parts", all_threads);
  const Array<Exec> done("done", 1);
  const Array<Exec> total("total", 1);
  Kokkos::parallel_for(
      "last_team", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        parts(global_rank(team)) = team.team_rank();
        Kokkos::memory_fence();
        if (!faulty) {
          team.team_barrier();
        }
        if (team.team_rank() == 0 && Kokkos::atomic_fetch_add(&done(0), 1) == teams - 1) {
          Kokkos::memory_fence();
          for (int i = 0; i < all_threads; ++i) {
            total(0) += parts(i);
          }
        }
      });
  out.add("total", total);
}

TESSEL_CASE_ON_ALL_SPACES(race, LockHasNoFences) {
  const Array<Exec> lock("lock", 1);
  const Array<Exec> count("count", 1);
  Kokkos::parallel_for(
      "locked", loop(exec, 500), KOKKOS_LAMBDA(int) {
        for (bool done = false; !done;) {
          done = Kokkos::atomic_compare_exchange(&lock(0), 0, 1) == 0;
          if (done && faulty) {
            count(0) += 1;
            Kokkos::atomic_exchange(&lock(0), 0);
          } else if (done) {
            Kokkos::memory_fence();
            count(0) += 1;
            Kokkos::memory_fence();
            Kokkos::atomic_exchange(&lock(0), 0);
          }
        }
      });
  out.add("count", count);
}

TESSEL_CASE_ON_ALL_SPACES(race, ScatterAddsPlainly) {
  const Array<Exec, Kokkos::complex<double>> cells("cells", 7);
  Kokkos::parallel_for(
      "deposit", loop(exec, 300), KOKKOS_LAMBDA(int i) {
        const Kokkos::complex<double> charge(i, 1);
        if (faulty) {
          cells(i % 7) += charge;
        } else {
          Kokkos::atomic_add(&cells(i % 7), charge);
        }
      });
  out.add("cells", cells);
}

TESSEL_CASE(race, StencilWorksInPlace) {
  const Array<Exec> old = counting(exec, "old", 100);
  const Array<Exec> next = faulty ? old : Array<Exec>("next", 100);
  Kokkos::parallel_for(
      "smooth", Kokkos::RangePolicy<Exec>(exec, 1, 99), KOKKOS_LAMBDA(int i) { next(i) = old(i - 1) + old(i + 1); });
  out.add("next", next);
}

TESSEL_CASE(race, GridLoopSumsRows) {
  const Array<Exec> rows("rows", 9);
  Kokkos::parallel_for(
      "row_sums", Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>(exec, {0, 0}, {9, 11}), KOKKOS_LAMBDA(int i, int j) {
        if (faulty) {
          rows(i) += j;
        } else {
          Kokkos::atomic_add(&rows(i), j);
        }
      });
  out.add("rows", rows);
}

TESSEL_CASE(race, BitsOfOneWordAreSetPlainly) {
  const Array<Exec, unsigned> bits("bits", 8);
  Kokkos::parallel_for(
      "set_bits", loop(exec, 256), KOKKOS_LAMBDA(int i) {
        if (faulty) {
          bits(i / 32) |= 1U << i % 32;
        } else {
          Kokkos::atomic_fetch_or(&bits(i / 32), 1U << i % 32);
        }
      });
  out.add("bits", bits);
}

TESSEL_CASE(race, ReductionKeepsAMaximumOnTheSide) {
  const Array<Exec> largest("largest", 1);
  int sum = 0;
  Kokkos::parallel_reduce(
      "sum_and_max", loop(exec, 300),
      KOKKOS_LAMBDA(int i, int& part) {
        part += i;
        if (!faulty) {
          Kokkos::atomic_fetch_max(&largest(0), i % 17);
        } else if (i % 17 > largest(0)) {
          largest(0) = i % 17;
        }
      },
      sum);
  out.add("sum", sum);
  out.add("largest", largest);
}

TESSEL_CASE(race, ScanWritesBeforeItsFinalPass) {
  const Array<Exec> kept("kept", 100);
  Kokkos::parallel_scan(
      "compact", loop(exec, 100), KOKKOS_LAMBDA(int i, int& place, bool last) {
        if (i % 3 == 0 && (last || faulty)) {
          kept(place) = i;
        }
        place += i % 3 == 0 ? 1 : 0;
      });
  out.add("kept", kept);
}

TESSEL_CASE(race, FixedSizeCopiesOverlap) {
  const Array<Exec> from = counting(exec, "from", 600);
  const Array<Exec> to("to", 600);
  Kokkos::parallel_for(
      "copy_rows", loop(exec, 100),
      KOKKOS_LAMBDA(int i) { memcpy(&to(i * (faulty ? 5 : 6)), &from(i * 6), 6 * sizeof(int)); });
  out.add("to", to);
}

TESSEL_CASE(race, MemsetClearsANeighboursRow) {
  const Array<Exec> rows = counting(exec, "rows", 1010);
  Kokkos::parallel_for(
      "clear_rows", loop(exec, 100), KOKKOS_LAMBDA(int i) { memset(&rows(i * 10), 0, faulty ? 41 : 40); });
  out.add("rows", rows);
}

}  // namespace tessel::corpus
