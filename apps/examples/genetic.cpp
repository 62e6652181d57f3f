// Runs rastrigin.hpp's genetic algorithm on each space of this build. All print the same best individual.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <type_traits>

#include "rastrigin.hpp"

namespace breeding {

template <class Exec>
void search_on(const Exec& exec) {
  tessel::examples::RastriginSearch search(exec, /*population=*/2000, /*dimensions=*/8, /*seed=*/1);
  search.evolve(0, 150);
  const tessel::examples::Champion best = search.champion();
  std::printf("fitness %.17g at", best.fitness);
  for (const double gene : best.genes) {
    std::printf(" %.3g", gene);
  }
  std::printf(" on %s\n", Exec::name());
}

}  // namespace breeding

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  breeding::search_on(Kokkos::Serial());
  if (!std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>) {
    breeding::search_on(Kokkos::DefaultHostExecutionSpace());
  }
  if (!std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
    breeding::search_on(Kokkos::DefaultExecutionSpace());
  }
  return 0;
}
