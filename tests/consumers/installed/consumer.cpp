// Runs one function on Reference and on the default space, and exits 0 if both give Serial's result.
#include <Kokkos_Core.hpp>
#include <cstdio>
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
  const float expected = median_of_random_values(Kokkos::Serial());
  const bool same = median_of_random_values(tessel::Reference({/*lanes=*/64, /*seed=*/7})) == expected &&
                    median_of_random_values(Kokkos::DefaultExecutionSpace()) == expected;
  std::printf("median %.9g, %s\n", expected, same ? "the same on each space" : "NOT the same on each space");
  return same && expected > 0.45F && expected < 0.55F ? 0 : 1;
}
