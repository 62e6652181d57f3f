// Races among the threads and lanes of one team.
#include "check/corpus/corpus.hpp"

namespace tessel::corpus {

TESSEL_CASE(race, TreeSumSkipsOneBarrier) {
  const Array<Exec> sums("sums", teams);
  Kokkos::parallel_for(
      "tree_sum", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> partial(team.team_scratch(0), threads);
        const int t = team.team_rank();
        partial(t) = t;
        for (int step = threads / 2; step > 0; step /= 2) {
          if (!faulty || step != 4) {
            team.team_barrier();
          }
          if (t < step) {
            partial(t) += partial(t + step);
          }
        }
        if (t == 0) {
          sums(team.league_rank()) = partial(0);
        }
      });
  out.add("sums", sums);
}

TESSEL_CASE(race, NeighbourIsReadEarly) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "exchange", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> sent(team.team_scratch(0), threads);
        sent(team.team_rank()) = global_rank(team);
        if (!faulty) {
          team.team_barrier();
        }
        got(global_rank(team)) = sent(team.team_rank() ^ 1);
      });
  out.add("got", got);
}

TESSEL_CASE(race, NextTileOverwritesThisOne) {
  const Array<Exec> sums("sums", all_threads);
  Kokkos::parallel_for(
      "tiles", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> tile(team.team_scratch(0), threads);
        for (int round = 0; round < 3; ++round) {
          tile(team.team_rank()) = round + team.team_rank();
          team.team_barrier();
          sums(global_rank(team)) += tile(threads - 1 - team.team_rank());
          if (!faulty) {
            team.team_barrier();
          }
        }
      });
  out.add("sums", sums);
}

TESSEL_CASE(race, SingleHasNoBarrier) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "single", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> shared(team.team_scratch(0), 1);
        Kokkos::single(Kokkos::PerTeam(team), [&] { shared(0) = team.league_rank(); });
        if (!faulty) {
          team.team_barrier();
        }
        got(global_rank(team)) = shared(0);
      });
  out.add("got", got);
}

TESSEL_CASE(race, TeamLoopsHaveNoBarrierBetween) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "two_loops", league(exec, 4), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> staged(team.team_scratch(0), threads);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, +threads), [&](int i) { staged(i) = i; });
        if (!faulty) {
          team.team_barrier();
        }
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, +threads),
                             [&](int i) { got(team.league_rank() * threads + i) = staged(i % 8 * 8 + i / 8); });
      });
  out.add("got", got);
}

/// A histogram in scratch, which is wrong in one of three ways.
enum class Slip { none, plain_add, no_barrier_after_clear, no_barrier_before_read };

template <class Exec>
void team_histogram(const Exec& exec, Slip slip, Outputs& out) {
  const Array<Exec> counts("counts", 4);
  Kokkos::parallel_for(
      "histogram", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> table(team.team_scratch(0), 4);
        const int t = team.team_rank();
        if (t < 4) {
          table(t) = 0;
        }
        if (slip != Slip::no_barrier_after_clear) {
          team.team_barrier();
        }
        if (slip == Slip::plain_add) {
          table(t % 4) += 1;
        } else {
          Kokkos::atomic_add(&table(t % 4), 1);
        }
        if (slip != Slip::no_barrier_before_read) {
          team.team_barrier();
        }
        if (t < 4) {
          Kokkos::atomic_add(&counts(t), table(t));
        }
      });
  out.add("counts", counts);
}

TESSEL_CASE(race, HistogramAddsPlainly) { team_histogram(exec, faulty ? Slip::plain_add : Slip::none, out); }
TESSEL_CASE(race, HistogramAddsWhileClearing) {
  team_histogram(exec, faulty ? Slip::no_barrier_after_clear : Slip::none, out);
}
TESSEL_CASE(race, HistogramIsReadWhileAdding) {
  team_histogram(exec, faulty ? Slip::no_barrier_before_read : Slip::none, out);
}

TESSEL_CASE(race, VolatileSumCountsOnLockstep) {
  const Array<Exec> sums("sums", teams);
  Kokkos::parallel_for(
      "warp_sum", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        volatile int* const partial = Scratch<Exec>(team.team_scratch(0), threads).data();
        const int t = team.team_rank();
        partial[t] = t;
        team.team_barrier();
        for (int step = threads / 2; step > 0; step /= 2) {
          if (t < step) {
            partial[t] = partial[t] + partial[t + step];
          }
          if (!faulty) {
            team.team_barrier();
          }
        }
        if (t == 0) {
          sums(team.league_rank()) = partial[0];
        }
      });
  out.add("sums", sums);
}

TESSEL_CASE(race, EveryLaneAdds) {
  const Array<Exec> rows("rows", all_threads / 8);
  Kokkos::parallel_for(
      "row_sums", league(exec, 8), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, 20), [](int i, int& part) { part += i; }, sum);
        if (faulty) {
          rows(global_rank(team)) += sum;
        } else {
          Kokkos::single(Kokkos::PerThread(team), [&] { rows(global_rank(team)) += sum; });
        }
      });
  out.add("rows", rows);
}

TESSEL_CASE(race, LanesShareWithinOneVectorLoop) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "lane_exchange", league(exec, 8), KOKKOS_LAMBDA(const Member<Exec>& team) {
        int* const own = &Scratch<Exec>(team.team_scratch(0), threads)(team.team_rank() * 8);
        const auto take = [&](int lane) { got(global_rank(team) * 8 + lane) = own[7 - lane]; };
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8), [&](int lane) {
          own[lane] = lane;
          if (faulty) {
            take(lane);
          }
        });
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8), take);
      });
  out.add("got", got);
}

TESSEL_CASE(race, LaneCollectiveIsTakenForABarrier) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "across_threads", league(exec, 8), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> shared(team.team_scratch(0), threads);
        const int t = team.team_rank();
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8), [&](int lane) { shared(t * 8 + lane) = t; });
        if (!faulty) {
          team.team_barrier();
        }
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8),
                             [&](int lane) { got(global_rank(team) * 8 + lane) = shared(lane * 8 + t); });
      });
  out.add("got", got);
}

TESSEL_CASE(race, LevelOneScratchIsReadEarly) {
  const Array<Exec> got("got", all_threads);
  Kokkos::parallel_for(
      "level_one", league(exec, 1, 1), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const Scratch<Exec> sent(team.team_scratch(1), threads);
        sent(team.team_rank()) = team.team_rank();
        if (!faulty) {
          team.team_barrier();
        }
        got(global_rank(team)) = sent(threads - 1 - team.team_rank());
      });
  out.add("got", got);
}

TESSEL_CASE(race, GlobalRowIsReversedInPlace) {
  const Array<Exec> rows = counting(exec, "rows", all_threads);
  Kokkos::parallel_for(
      "reverse", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const int opposite = rows(team.league_rank() * threads + threads - 1 - team.team_rank());
        if (!faulty) {
          team.team_barrier();
        }
        rows(global_rank(team)) = opposite;
      });
  out.add("rows", rows);
}

TESSEL_CASE(race, TwoThreadsShareOneByte) {
  const Array<Exec, char> marks("marks", all_threads);
  Kokkos::parallel_for(
      "bytes", league(exec), KOKKOS_LAMBDA(const Member<Exec>& team) {
        const int own = global_rank(team);
        marks(faulty && own == 201 ? 202 : own) = static_cast<char>(own % 100);
      });
  out.add("marks", marks);
}

}  // namespace tessel::corpus
