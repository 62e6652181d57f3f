// The faults within a kernel, which a whole program shows as tessel::check does.
#include "planted.hpp"

namespace planted {

using Teams = Kokkos::TeamPolicy<>;

PLANTED(race, histogram_lacks_atomics) {
  const Ints counts("counts", n);
  Kokkos::parallel_for(
      "bin", 4 * n, KOKKOS_LAMBDA(int i) {
        faulty ? void(++counts(i % n)) : Kokkos::atomic_add(&counts(i % n), 1);  // at fault
      });
  return total_of(counts) == 4 * n;
}

PLANTED(note, flag_is_set_by_all) {
  const Ints flags("flags", n);
  const auto set = KOKKOS_LAMBDA(int i) { flags(faulty ? 0 : i) = 1; };  // at fault
  Kokkos::parallel_for("set", n, set);
  return total_of(flags) == (faulty ? 1 : n);
}

/// Every lane runs the code outside a vector loop, and on a GPU they add once between them.
PLANTED(note, lanes_add_in_lockstep) {
  const Ints x("x", n);
  Kokkos::parallel_for(
      "add", Teams(n, 1, 8), KOKKOS_LAMBDA(const Teams::member_type& team) {
        const auto add = [&] { x(team.league_rank()) += 1; };  // at fault
        faulty ? add() : Kokkos::single(Kokkos::PerThread(team), add);
      });
  return total_of(x) == n;
}

PLANTED(race, lanes_count_in_a_vector_loop) {
  const Ints x("x", n);
  Kokkos::parallel_for(
      "count", Teams(1, 1, 8), KOKKOS_LAMBDA(const Teams::member_type& team) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, n), [&](int i) { ++x(faulty ? 0 : i); });  // at fault
      });
  return total_of(x) == n;
}

PLANTED(uninitialised, view_is_half_filled) {
  const Ints x(Kokkos::view_alloc(Kokkos::WithoutInitializing, "x"), 2 * n);
  count_into(x);
  Ints y("y", n);
  const auto copy = KOKKOS_LAMBDA(int i) { y(i) = x(faulty && i == 1 ? n : i) == 0 ? 0 : 1; };  // at fault
  Kokkos::parallel_for("copy", n, copy);
  Kokkos::resize(y, 2 * n);
  return total_of(y) == n;
}

PLANTED(out_of_bounds, loop_is_one_too_long) {
  const Ints x("x", n);
  int* const data = x.data();
  const auto fill = KOKKOS_LAMBDA(int i) { data[i] = 1; };  // at fault
  Kokkos::parallel_for("fill", faulty ? n + 1 : n, fill);
  return total_of(x) == n;
}

PLANTED(divergent_barrier, barrier_in_team_thread_range) {
  const Ints x("x", n);
  Kokkos::parallel_for(
      "rows", Teams(1, Kokkos::AUTO, 32), KOKKOS_LAMBDA(const Teams::member_type& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 16), [&](int i) {
          Kokkos::single(Kokkos::PerThread(team), [&] { x(i) = 1; });
          if (faulty) {
            team.team_barrier();  // at fault
          }
        });
      });
  return total_of(x) == 16;
}

PLANTED(hang, flag_is_never_set) {
  const Ints flag("flag", n);
  Kokkos::parallel_for(
      "wait", 2, KOKKOS_LAMBDA(int i) {
        if (i == 0) {
          Kokkos::atomic_add(&flag(faulty ? 1 : 0), 1);
        }
        while (Kokkos::atomic_fetch_add(&flag(0), 0) == 0) {  // at fault
        }
      });
  return total_of(flag) == 1;
}

}  // namespace planted
