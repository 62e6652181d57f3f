// Runs tessel::check on three faulty kernels and on their fixes, and prints the reports.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <iostream>
#include <tessel/random.hpp>

#include "examples/faults/leftover_task.hpp"
#include "examples/faults/lockstep_histogram.hpp"
#include "examples/faults/tile_counter.hpp"

namespace tessel::examples {

/// Returns whether each faulty kernel is caught, or each fixed one is clean.
bool check_all(bool fixed) {
  const Kokkos::View<int*, Kokkos::HostSpace> values("values", 500);
  for (int i = 0; i < 500; ++i) {
    values(i) = static_cast<int>(Random(1, i).below(1000));
  }
  const Report reports[] = {
      check("tile counter", [&](auto exec, Outputs& out) { out.add("image", paint_tiles(exec, fixed)); }),
      check("leftover task",
            [&](auto exec, Outputs& out) {
              const RoundSorter<decltype(exec)> sorter(500, fixed);
              for (const char* const name : {"first sort", "second sort"}) {
                const auto keys = mirror(exec, values);
                sorter.sort(exec, keys);
                out.add(name, keys);
              }
            }),
      check("lockstep histogram",
            [&](auto exec, Outputs& out) { out.add("counts", count_values(exec, mirror(exec, values), fixed)); })};
  for (const Report& report : reports) {
    std::cout << report << '\n';
  }
  return fixed ? reports[0].ok() && reports[1].ok() && reports[2].ok()
               : reports[0].has(Fault::uninitialised) && reports[1].has(Fault::race) && reports[2].has(Fault::race);
}

}  // namespace tessel::examples

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::cout << "With the faults:\n\n";
  const bool caught = tessel::examples::check_all(false);
  std::cout << "With the fixes:\n\n";
  const bool clean = tessel::examples::check_all(true);
  return caught && clean ? 0 : 1;
}
