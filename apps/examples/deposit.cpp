// Deposits the charge of particles on a periodic grid by cloud-in-cell, on each execution space. With atomic additions
// of doubles, the last bits would change from run to run. With ExactSums, every space prints the same line.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <tessel/tessel.hpp>

namespace cloud {

constexpr int side = 32;
constexpr int particles = 1000000;

template <class Exec>
void deposit(const Exec& exec) {
  const tessel::ExactSums nodes(exec, side * side);
  Kokkos::parallel_for(
      "deposit", Kokkos::RangePolicy<Exec>(exec, 0, particles), KOKKOS_LAMBDA(int particle) {
        tessel::Random random(/*seed=*/1, /*stream=*/particle);
        const double x = random.uniform<double>() * side;  // exact, since the side is a power of two
        const double y = random.uniform<double>() * side;
        const double charge = particle % 2 == 0 ? 1.6e-19 : -1.6e-19;
        const int i = static_cast<int>(x);
        const int j = static_cast<int>(y);
        for (int corner = 0; corner < 4; ++corner) {
          const double x_share = corner / 2 == 1 ? x - i : i + 1 - x;
          const double y_share = corner % 2 == 1 ? y - j : j + 1 - y;
          nodes.add((i + corner / 2) % side * side + (j + corner % 2) % side, charge * x_share * y_share);
        }
      });

  const Kokkos::View<double*, typename Exec::memory_space> grid("grid", side * side);
  nodes.round(exec, grid);
  const double total = tessel::sum(exec, grid);
  double first = 0;
  Kokkos::deep_copy(first, Kokkos::subview(grid, 0));
  std::printf("first node %a, total %a on %s\n", first, total, Exec::name());
}

}  // namespace cloud

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  cloud::deposit(Kokkos::Serial());
  cloud::deposit(Kokkos::DefaultHostExecutionSpace());
  cloud::deposit(Kokkos::DefaultExecutionSpace());
  return 0;
}
