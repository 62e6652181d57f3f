// Steps the heat equation on the unit square by alternating directions (Peaceman and Rachford), on each execution
// space. Every line of the grid has the same tridiagonal matrix, so it is factored once. All spaces print the same
// line.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <tessel/tessel.hpp>

namespace heat {

constexpr int n = 127;  // points across; the edges stay at zero
constexpr int steps = 100;
constexpr double pi = 3.141592653589793;
constexpr double spacing = 1.0 / (n + 1);
constexpr double time_step = 1.0 / 1024;
constexpr double ratio = time_step / (2 * spacing * spacing);

/// Takes half a step, implicit along the first index of `to`. That is the transpose of `from`, so directions alternate.
template <class Exec, class Grid>
void half_step(tessel::Context<Exec>& ctx, const tessel::TridiagonalFactors<double, Exec>& line, const Grid& from,
               const Grid& to) {
  Kokkos::parallel_for(
      "explicit part", Kokkos::RangePolicy<Exec>(ctx.space(), 0, n * n), KOKKOS_LAMBDA(int point) {
        const int i = point / n;
        const int j = point % n;
        const double beside = (j > 0 ? from(j - 1, i) : 0) + (j < n - 1 ? from(j + 1, i) : 0);
        to(i, j) = std::fma(ratio, beside, tessel::rounded_product(1 - 2 * ratio, from(j, i)));
      });
  tessel::tridiagonal_solve(ctx, line, to);
}

template <class Exec>
void run(const Exec& exec) {
  using Space = typename Exec::memory_space;
  tessel::Context ctx(exec);
  const Kokkos::View<double*, Space> beside("beside", n);
  const Kokkos::View<double*, Space> diagonal("diagonal", n);
  const Kokkos::View<int, Space> status("status");
  Kokkos::deep_copy(exec, beside, -ratio);
  Kokkos::deep_copy(exec, diagonal, 1 + 2 * ratio);
  tessel::TridiagonalFactors<double, Exec> line;
  tessel::tridiagonal_factor(ctx, beside, diagonal, beside, line, status);

  const Kokkos::View<double**, Kokkos::LayoutRight, Space> u("u", n, n);
  const Kokkos::View<double**, Kokkos::LayoutRight, Space> half("half", n, n);
  Kokkos::parallel_for(
      "start", Kokkos::RangePolicy<Exec>(exec, 0, n * n), KOKKOS_LAMBDA(int point) {
        const int i = point / n;
        const int j = point % n;
        u(i, j) = tessel::sincos(pi * spacing * (i + 1)).sin * tessel::sincos(pi * spacing * (j + 1)).sin;
      });
  for (int step = 0; step < steps; ++step) {
    half_step(ctx, line, u, half);
    half_step(ctx, line, half, u);
  }
  ctx.wait();

  double centre = 0;
  Kokkos::deep_copy(centre, Kokkos::subview(u, n / 2, n / 2));
  const double exact = std::exp(-2 * pi * pi * steps * time_step);
  std::printf("centre %a, %.4f times the exact solution, on %s\n", centre, centre / exact, Exec::name());
}

}  // namespace heat

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  heat::run(Kokkos::Serial());
  heat::run(Kokkos::DefaultHostExecutionSpace());
  heat::run(Kokkos::DefaultExecutionSpace());
  return 0;
}
