#include <tessel/lu.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {

Solution solve_on(const std::string& space, const LinearSystem& system) {
  return app::on_space<Solution>(space, [&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    const auto a = app::upload<Exec>(system.a);
    const auto b = app::upload<Exec>(system.b);
    const auto status = app::uninitialized<Exec, int>(1);
    solve(exec, app::as_grid<Kokkos::LayoutRight>(a, system.n, system.n),
          app::as_grid<Kokkos::LayoutRight>(b, system.n, system.k), app::as_scalar(status));
    const int result = app::download(status)[0];
    return Solution{result, result == 0 ? app::download(b) : std::vector<double>()};
  });
}

}  // namespace tessel::cli
