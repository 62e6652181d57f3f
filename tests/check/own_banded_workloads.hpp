// The workloads of own_workloads.hpp for bands.
#pragma once

#include <tessel/banded.hpp>

#include "check/own_matrices.hpp"

namespace tessel::own::lu {

template <int Lower, int Upper>
void banded(const Reference& exec, Outputs& out) {
  const auto band = matrices<double>(1, 2 * Lower + Upper + 1, 16);
  const auto b = matrices<double>(1, 16);
  const auto pivots = column(matrices<int>(1, 16));
  banded_factor(exec, band, Lower, Upper, pivots, one_each<int>(1));
  banded_solve(exec, band, Lower, Upper, pivots, b);
  out.add("b", b);
}

inline std::vector<Workload> banded_workloads() { return {{"narrow band", banded<1, 2>}, {"wide band", banded<9, 9>}}; }

}  // namespace tessel::own::lu
