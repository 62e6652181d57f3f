#include <Kokkos_Core.hpp>

#include "support/run.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return tessel::test::run_tests(argc, argv);
}
