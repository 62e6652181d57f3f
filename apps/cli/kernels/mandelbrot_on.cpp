#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"
#include "examples/mandelbrot.hpp"

namespace tessel::cli {

std::vector<int> mandelbrot_on(const std::string& space, const Picture& picture) {
  return app::on_space<std::vector<int>>(space, [&](const auto& exec) {
    const auto pixels = app::uninitialized<std::decay_t<decltype(exec)>, int>(picture.width * picture.height);
    examples::mandelbrot(exec, app::as_grid<Kokkos::LayoutRight>(pixels, picture.height, picture.width), picture.tile,
                         picture.iterations);
    return app::download(pixels);
  });
}

}  // namespace tessel::cli
