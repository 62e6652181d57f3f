// Exits 0 if an installed Tessel::mpi adds the ranks' numbers exactly.
#include <Kokkos_Core.hpp>
#include <tessel/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool right = false;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    tessel::mpi::Communicator comm(MPI_COMM_WORLD);
    const Kokkos::View<double*> tenths("tenths", 10);
    Kokkos::deep_copy(tenths, 0.1);
    right = tessel::mpi::sum(Kokkos::DefaultExecutionSpace(), comm, tenths) == 0.1 * (10 * comm.size());
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
