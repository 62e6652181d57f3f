// planted NAME faulty|twin, which exits with 1 if its results are wrong; or with no arguments, the list of cases.
#include <iostream>
#include <string>

#include "planted.hpp"

#ifdef PLANTED_WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char** argv) {
  if (argc != 3) {
    for (const auto& [name, planted] : planted::cases()) {
      std::cout << name << ' ' << planted.kind << '\n';
    }
    return 0;
  }
#ifdef PLANTED_WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  Kokkos::initialize(argc, argv);
  const bool right = planted::cases().at(argv[1]).run(std::string(argv[2]) == "faulty");
  std::cout << (right ? "right" : "wrong") << '\n';
  Kokkos::finalize();
#ifdef PLANTED_WITH_MPI
  MPI_Finalize();
#endif
  return right ? 0 : 1;
}
