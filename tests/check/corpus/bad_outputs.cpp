// Outputs that depend on order, on earlier calls or on the space, and bodies that a check cannot see into.
#include <stdexcept>

#include "check/corpus/corpus.hpp"

namespace tessel::corpus {

TESSEL_CASE(unrepeatable, ListIsInOrderOfArrival) {
  const Array<Exec> length("length", 1);
  const Array<Exec> list("list", 100);
  Kokkos::parallel_for(
      "append", loop(exec, 100), KOKKOS_LAMBDA(int i) { list(Kokkos::atomic_fetch_add(&length(0), 1)) = i; });
  out.add("length", length);
  if (faulty) {
    out.add("list", list);
  }
}

TESSEL_CASE_ON_ALL_SPACES(unrepeatable, FloatsAreAddedAtomically) {
  const Array<Exec, float> total("total", 1);
  Kokkos::parallel_for(
      "add", loop(exec, 1000),
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&total(0), 1.0F / static_cast<float>(i + 1)); });
  out.add("total", total, faulty ? 0 : 1e-4);
}

TESSEL_CASE(unrepeatable, MaximumIsJoinedByAdding) {
  const auto keep_largest = KOKKOS_LAMBDA(int i, int& best) { best = i > best ? i : best; };
  int largest = 0;
  if (faulty) {
    Kokkos::parallel_reduce("largest", loop(exec, 1000), keep_largest, largest);
  } else {
    Kokkos::parallel_reduce("largest", loop(exec, 1000), keep_largest, Kokkos::Max<int>(largest));
  }
  out.add("largest", largest);
}

TESSEL_CASE_ON_ALL_SPACES(unrepeatable, TeamIsTakenToHave128Threads) {
  const Array<Exec> row("row", 128);
  Kokkos::parallel_for(
      "fill", Kokkos::TeamPolicy<Exec>(exec, 1, Kokkos::AUTO), KOKKOS_LAMBDA(const Member<Exec>& team) {
        for (int i = team.team_rank(); i < 128; i += faulty ? 128 : team.team_size()) {
          row(i) = 1;
        }
      });
  out.add("row", row);
}

TESSEL_CASE(unrepeatable, CounterIsKeptFromTheLastCall) {
  static Array<Exec> next_tile;
  if (next_tile.size() == 0) {
    next_tile = Array<Exec>("next_tile", 1);
    Kokkos::push_finalize_hook([] { next_tile = {}; });
  }
  const Array<Exec> counter = next_tile;
  const Array<Exec> tiles("tiles", 50);
  Kokkos::parallel_for(
      "tiles", loop(exec, 8), KOKKOS_LAMBDA(int) {
        for (int tile = 0; (tile = Kokkos::atomic_fetch_add(&counter(0), 1)) < 50;) {
          tiles(tile) = 1;
        }
      });
  if (!faulty) {
    Kokkos::deep_copy(exec, counter, 0);
  }
  out.add("tiles", tiles);
}

template <class Exec>
void squares(const Exec& exec, int trips, Outputs& out) {
  const Array<Exec> result("squares", 50);
  Kokkos::parallel_for(
      "squares", loop(exec, trips), KOKKOS_LAMBDA(int i) { result(i) = i * i; });
  out.add("squares", result);
}

// These stand for a compiler that breaks a loop on one backend.
TESSEL_CASE_ON_ALL_SPACES(backend_mismatch, SerialDropsATrip) {
  squares(exec, faulty && std::is_same_v<Exec, Kokkos::Serial> ? 49 : 50, out);
}

TESSEL_CASE_ON_ALL_SPACES(backend_mismatch, DefaultSpaceThrows) {
  squares(exec, 50, out);
  if (faulty && std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    throw std::runtime_error("the launch failed");
  }
}

TESSEL_CASE(unchecked, NoKernelRuns) {
  if (!faulty) {
    squares(exec, 50, out);
  }
}

TESSEL_CASE(unchecked, OneKernelIgnoresTheGivenSpace) {
  squares(exec, 50, out);
  if (faulty) {
    squares(Kokkos::Serial(), 50, out);
  }
}

}  // namespace tessel::corpus
