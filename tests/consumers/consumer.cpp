// What each outside project builds. It sorts, bins and solves, exits 0 if the results are right, and prints a hash of
// their bits, which is the same however Tessel was built.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <tessel/tessel.hpp>
#include <vector>

#ifdef PACKAGE_VERSION
static_assert(TESSEL_VERSION == PACKAGE_VERSION, "the macros and the CMake package give one version");
#endif

namespace consumer {

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("input", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class T>
std::vector<T> on_host(const Kokkos::View<T*>& view) {
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

std::vector<double> random_numbers(std::size_t n, std::uint64_t seed) {
  std::vector<double> values(n);
  tessel::Random rng(seed);
  std::generate(values.begin(), values.end(), [&rng] { return rng.uniform<double>(); });
  return values;
}

template <class T>
std::uint64_t hash(const std::vector<T>& values) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  return std::accumulate(bytes, bytes + values.size() * sizeof(T), std::uint64_t{0},
                         [](std::uint64_t sum, unsigned char byte) { return sum * 1000003 + byte; });
}

bool sort_and_bin(tessel::Context<>& ctx) {
  std::vector<double> expected = random_numbers(50000, 1);
  const auto x = on_device(expected);
  const auto counts = on_device(std::vector<int>(49));
  tessel::histogram(ctx, x, tessel::UniformBins{49, 0.0, 1.0}, counts);
  tessel::sort(ctx, x);
  ctx.wait();
  const std::vector<int> found = on_host(counts);
  std::cout << "sort " << hash(on_host(x)) << "\nhistogram " << hash(found) << '\n';
  std::sort(expected.begin(), expected.end());
  return on_host(x) == expected && std::accumulate(found.begin(), found.end(), 0) == 50000;
}

/// Large enough for the blocked kernels. The right-hand side is the matrix's first column, so the solution is known.
bool solve(tessel::Context<>& ctx) {
  const std::size_t n = 150;
  const std::vector<double> entries = random_numbers(n * n, 2);
  const auto a = on_device(entries);
  const auto b = on_device(std::vector<double>(entries.begin(), entries.begin() + n));
  const auto status = on_device(std::vector<int>{-1});
  tessel::solve(ctx, Kokkos::View<double**, Kokkos::LayoutLeft>(a.data(), n, n), b, Kokkos::View<int>(status.data()));
  ctx.wait();
  std::vector<double> error = on_host(b);
  std::cout << "factors " << hash(on_host(a)) << "\nsolution " << hash(error) << '\n';
  error[0] -= 1;
  return on_host(status)[0] == 0 &&
         std::all_of(error.begin(), error.end(), [](double e) { return std::abs(e) < 1e-9; });
}

}  // namespace consumer

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context ctx{Kokkos::DefaultExecutionSpace()};
  return consumer::sort_and_bin(ctx) && consumer::solve(ctx) ? 0 : 1;
}
