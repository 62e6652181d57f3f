#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <optional>

#include "mpi/ranks.hpp"
#include "support/run.hpp"

namespace tessel::test::across {
namespace {
std::optional<mpi::Communicator> all_ranks;
}

mpi::Communicator& world() { return *all_ranks; }

}  // namespace tessel::test::across

int main(int argc, char** argv) {
  using tessel::test::across::all_ranks;
  const bool rejected_early =
      tessel::test::throws("between MPI_Init and MPI_Finalize", [] { all_ranks.emplace(MPI_COMM_WORLD); });
  MPI_Init(&argc, &argv);
  all_ranks.emplace(MPI_COMM_WORLD);  // it outlives MPI, which must do no harm
  testing::GTEST_FLAG(brief) = all_ranks->rank() > 0;
  int status = 0;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = tessel::test::run_tests(argc, argv);
  }
  MPI_Finalize();
  return rejected_early ? status : 1;
}
