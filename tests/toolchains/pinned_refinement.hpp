// The bits of block Jacobi, refine and backward_error on a fixed system. A stand-in for Kokkos Kernels' matrix lets any
// compiler build these kernels.
#pragma once

#include <array>
#include <tessel/block_jacobi.hpp>
#include <tessel/detail/sparse/refinement.hpp>
#include <tessel/random.hpp>
#include <vector>

#include "common/transfer.hpp"

namespace tessel::test {

/// What Tessel reads of a CrsMatrix. Here, rows of 5 random entries, of which the first is a heavy diagonal.
template <class T, class Exec>
struct StandInCrs {
  using device_type = typename Exec::device_type;
  static constexpr int order = 300;

  struct {
    app::Vector<int, Exec> row_map;
    app::Vector<int, Exec> entries;
  } graph;
  app::Vector<T, Exec> values;

  static int numRows() { return order; }  // NOLINT(readability-identifier-naming): Kokkos Kernels' interface
  static int numCols() { return order; }  // NOLINT(readability-identifier-naming)
};

template <class T>
T random_scalar(Random& random) {
  const double real = random.uniform();
  if constexpr (detail::is_real<T>) {
    return real;
  } else {
    return {real, random.uniform()};
  }
}

template <class T, class Exec>
struct Refined {
  app::Vector<T, Exec> x;
  /// The componentwise and the normwise one.
  std::array<double, 2> errors;
};

/// Takes two steps.
template <class T, class Exec>
Refined<T, Exec> refine_fixed_system(Context<Exec>& context) {
  using Crs = StandInCrs<T, Exec>;
  Random random(1);
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<T> values;
  std::vector<T> sides;
  for (int row = 0; row < Crs::order; ++row) {
    for (int k = 0; k < 5; ++k) {
      columns.push_back((row + k * k) % Crs::order);
      values.push_back(k == 0 ? T(9) : random_scalar<T>(random));
    }
    starts.push_back(static_cast<int>(columns.size()));
    sides.push_back(random_scalar<T>(random));
  }
  const Crs a{{app::upload<Exec>(starts), app::upload<Exec>(columns)}, app::upload<Exec>(values)};
  const auto b = app::upload<Exec>(sides);
  const auto x = app::upload<Exec>(std::vector<T>(Crs::order));
  const BlockJacobi blocks(context, a, 4);
  const auto solve = [&](const auto& r) { blocks.apply(context, r, r); };
  const double componentwise = detail::sparse::refine_solution(context, a, x, b, solve, 2, 0).backward_error;
  auto workspace = detail::workspace_of(context);
  const detail::sparse::Residual residual("", workspace, a, x, b);
  return {x, {componentwise, residual.measure(detail::strided<const T>(x), detail::strided<const T>(b), {}).normwise}};
}

template <class Exec>
bool refinement_is_as_pinned(Context<Exec>& context) {
  return refine_fixed_system<double>(context).errors == std::array{0x1.39660b7ce458bp-3, 0x1.4aec1651b52d7p-6} &&
         refine_fixed_system<Kokkos::complex<double>>(context).errors ==
             std::array{0x1.09ed740cd96ap-3, 0x1.2840c8dba51dp-5};
}

}  // namespace tessel::test
