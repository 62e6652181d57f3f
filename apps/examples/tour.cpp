// One call of each kernel on the default execution space. It prints the same on every backend.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <tessel/tessel.hpp>

#include "mandelbrot.hpp"

namespace {

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

void particles(tessel::Context<>& ctx) {
  const int n = 1000000;
  const Kokkos::View<float*> x("x", n);
  const Kokkos::View<int*> id("id", n);
  const Kokkos::View<int*> counts("counts", 64);
  const Kokkos::View<int*> parents("parents", 100);
  Kokkos::parallel_for(
      "place", Kokkos::RangePolicy<>(ctx.space(), 0, n), KOKKOS_LAMBDA(int i) {
        tessel::Random rng(/*seed=*/42, /*stream=*/i, /*step=*/0);
        x(i) = rng.uniform<float>();
        id(i) = i;
      });

  tessel::sort_by_key(ctx, x, id);
  tessel::histogram(ctx, x, tessel::UniformBins{64, 0.0, 1.0}, counts);

  tessel::TournamentOptions options;
  options.size = 4;
  options.seed = 42;
  tessel::tournament_select(ctx, x, parents, options);
  ctx.wait();
  std::printf("leftmost particle %d; first bin %d; first parent %d\n", on_host(id)(0), on_host(counts)(0),
              on_host(parents)(0));
}

void linear_system(tessel::Context<>& ctx) {
  const int n = 100;
  const Kokkos::View<double**> a("a", n, n);
  const Kokkos::View<double*> b("b", n);
  const Kokkos::View<int> status("status");
  Kokkos::parallel_for(
      "assemble", Kokkos::RangePolicy<>(ctx.space(), 0, n), KOKKOS_LAMBDA(int i) {
        tessel::Random rng(7, i);
        for (int j = 0; j < n; ++j) {
          a(i, j) = rng.uniform<double>();
        }
        b(i) = 1;
      });

  tessel::solve(ctx, a, b, status);
  ctx.wait();
  std::printf("status %d; x(0) = %.17g\n", on_host(status)(), on_host(b)(0));
}

void picture(tessel::Context<>& ctx) {
  const Kokkos::View<int**> image("image", 250, 300);
  tessel::examples::mandelbrot(ctx, image, /*tile_size=*/16, /*iterations=*/1000);
  ctx.wait();
  std::printf("pixel (120, 150) escapes after %d steps\n", on_host(image)(120, 150));
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context ctx{Kokkos::DefaultExecutionSpace()};
  particles(ctx);
  linear_system(ctx);
  picture(ctx);
  return 0;
}
