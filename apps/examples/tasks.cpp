// Runs the two examples of tessel::run_tasks: quicksort.hpp and adaptive_mandelbrot.hpp.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <tessel/fill.hpp>

#include "adaptive_mandelbrot.hpp"
#include "quicksort.hpp"

namespace spawning {

using Space = Kokkos::DefaultExecutionSpace;

void sort_many_times(tessel::Context<Space>& ctx) {
  constexpr unsigned sorts = 100;
  const Kokkos::View<int*, Space::memory_space> keys("keys", 18000);
  const tessel::examples::Quicksort<Space::memory_space> quicksort(keys);
  int sorted = 0;
  for (unsigned round = 0; round < sorts; ++round) {
    tessel::fill_integers(ctx, keys, 0, 1000000, {/*seed=*/1, /*step=*/round});
    quicksort.run(ctx);
    ctx.wait();
    const auto seen = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), keys);
    sorted += std::is_sorted(seen.data(), seen.data() + seen.size()) ? 1 : 0;
  }
  std::printf("%d of %u quicksorts ended in order\n", sorted, sorts);
}

void draw(tessel::Context<Space>& ctx) {
  constexpr int iterations = 500;
  const Kokkos::View<int**, Space::memory_space> image("image", 1000, 1200);
  const tessel::examples::AdaptiveMandelbrot picture(image);
  picture.draw(ctx, iterations);
  ctx.wait();
  const auto seen = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), image);
  for (int row = 25; row < 1000; row += 50) {
    for (int col = 8; col < 1200; col += 16) {
      std::putchar(seen(row, col) == iterations ? '#' : " .:+"[std::min(seen(row, col) / 5, 3)]);
    }
    std::putchar('\n');
  }
  std::printf("%td pixels are in the set\n", std::count(seen.data(), seen.data() + seen.size(), iterations));
}

}  // namespace spawning

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context ctx{spawning::Space()};
  spawning::sort_many_times(ctx);
  spawning::draw(ctx);
  return 0;
}
