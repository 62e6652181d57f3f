#include <algorithm>
#include <tessel/banded.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {
namespace {

/// Numbers of type T, over doubles with the last index fastest.
template <class T, class Exec>
auto grid_of(const app::Vector<double, Exec>& parts, std::size_t rows, std::size_t cols) {
  return app::Grid<T, Exec, Kokkos::LayoutRight>(reinterpret_cast<T*>(parts.data()), rows, cols);
}

template <class T, class Exec>
Solution solve_as(const Exec& exec, const LinearSystem& system) {
  const auto entries = app::upload<Exec>(system.a);
  const auto sides = app::upload<Exec>(system.b);
  const auto pivots = app::uninitialized<Exec, int>(system.n);
  const auto status = app::uninitialized<Exec, int>(1);
  const auto a = grid_of<T, Exec>(entries, system.stored_rows(), system.n);
  const auto b = grid_of<T, Exec>(sides, system.n, system.k);
  if (system.form == Form::dense) {
    solve(exec, a, b, app::as_scalar(status));
  } else if (system.form == Form::banded) {
    banded_factor(exec, a, system.lower_width, system.upper_width, pivots, app::as_scalar(status));
    banded_solve(exec, a, system.lower_width, system.upper_width, pivots, b);
  } else {
    const auto diagonal = [&](int which) { return Kokkos::subview(a, which, Kokkos::ALL); };
    tridiagonal_solve(exec, diagonal(0), diagonal(1), diagonal(2), b, app::as_scalar(status));
  }
  Solution solution{app::download(status)[0], app::download(sides)};
  if (solution.status == 0 && !std::all_of(solution.x.begin(), solution.x.end(), detail::is_finite<double>)) {
    solution.status = static_cast<int>(system.n) + 1;
  }
  if (solution.status != 0) {
    solution.x.clear();
  }
  return solution;
}

}  // namespace

Solution solve_on(const std::string& space, const LinearSystem& system) {
  return app::on_space<Solution>(space, [&](const auto& exec) {
    return system.complex ? solve_as<Kokkos::complex<double>>(exec, system) : solve_as<double>(exec, system);
  });
}

}  // namespace tessel::cli
