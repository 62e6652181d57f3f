// Checks one function, which compares every space with Serial, and exits 0 if it is clean.
#include <Kokkos_Core.hpp>
#include <iostream>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>

template <class Exec>
float median_of_random_values(const Exec& exec) {
  const int n = 20001;
  const Kokkos::View<float*, typename Exec::memory_space> x("x", n);
  Kokkos::parallel_for(
      "fill", Kokkos::RangePolicy<Exec>(exec, 0, n),
      KOKKOS_LAMBDA(int i) { x(i) = tessel::Random(1, i).uniform<float>(); });
  tessel::sort(exec, x);
  float median = 0;
  Kokkos::deep_copy(median, Kokkos::subview(x, n / 2));
  return median;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  float median = 0;
  const tessel::Report report = tessel::check("median", [&](auto exec, tessel::Outputs& out) {
    median = median_of_random_values(exec);
    out.add("median", median);
  });
  std::cout << report << "median " << median << '\n';
  return report.ok() && median > 0.45F && median < 0.55F ? 0 : 1;
}
