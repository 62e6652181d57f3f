// The workloads of own_workloads.hpp for block-tridiagonal systems.
#pragma once

#include <tessel/block_tridiagonal.hpp>

#include "check/own_matrices.hpp"

namespace tessel::own::lu {

template <int Count, int N, int M>
void block_tridiagonal(const Reference& exec, Outputs& out) {
  std::uint64_t seed = 0;
  const auto blocks = [&](int cols) {
    auto all = unwritten<double****>("blocks", Count, N, M, cols);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all.data()[i] = Random(seed, i).uniform<double>() - 0.5;
    }
    ++seed;
    return all;
  };
  const auto lower = blocks(M);
  const auto diagonal = blocks(M);
  const auto upper = blocks(M);
  const auto b = blocks(2);
  const auto pivots = unwritten<int***>("pivots", Count, N, M);
  block_tridiagonal_factor_and_solve(exec, lower, diagonal, upper, pivots, b, unwritten<int*>("status", Count));
  block_tridiagonal_solve(exec, lower, diagonal, upper, pivots, b);
  out.add("b", b);
}

inline std::vector<Workload> block_tridiagonal_workloads() {
  return {{"small blocks", block_tridiagonal<3, 4, 3>}, {"large blocks", block_tridiagonal<1, 2, 33>}};
}

}  // namespace tessel::own::lu
