// The workloads of own_workloads.hpp for bands.
#pragma once

#include <tessel/banded.hpp>

#include "banded/bands_in_kernel.hpp"
#include "check/own_matrices.hpp"

namespace tessel::own::lu {

template <int Lower, int Upper, int Order, int Count = 1>
void banded(const Reference& exec, Outputs& out) {
  const auto band = matrices<double>(Count, 2 * Lower + Upper + 1, Order);
  const auto b = matrices<double>(Count, Order);
  const auto pivots = column(matrices<int>(Count, Order));
  banded_factor_and_solve(exec, band, Lower, Upper, pivots, b, one_each<int>(Count));
  banded_solve(exec, band, Lower, Upper, pivots, b, {Transpose::transpose});
  out.add("b", b);
}

inline void many_transposed_sides(const Reference& exec, Outputs& out) {
  const auto band = matrices<double>(1, 2 * 9 + 1, 19);
  const auto b = matrices<double>(1, 19, detail::banded::tuning::many_sides);
  const auto pivots = column(matrices<int>(1, 19));
  banded_factor(exec, band, 9, 0, pivots, one_each<int>(1));
  banded_solve(exec, band, 9, 0, pivots, b, {Transpose::transpose});
  out.add("b", b);
}

template <bool Pivots>
void tall_band(const Reference& exec, Outputs& out) {
  const auto band = Kokkos::subview(matrices<double>(1, 2 * 33 + 2, 36), 0, Kokkos::ALL, Kokkos::ALL);
  const auto pivots = Kokkos::subview(matrices<int>(1, 36), 0, Kokkos::ALL, 0);
  Context<Reference> context(exec);
  test::factor_with_small_teams(context, band, {33, 1}, pivots, Kokkos::subview(one_each<int>(1), 0), 4, Pivots);
  out.add("pivots", pivots);
}

template <int Sides>
void band_in_a_kernel(const Reference& exec, Outputs& out) {
  const auto first = [](const auto& all) { return Kokkos::subview(all, 0, Kokkos::ALL, Kokkos::ALL); };
  const test::BandInKernel<Reference, Complex> kernel{true,
                                                      2,
                                                      1,
                                                      first(matrices<Complex>(1, 6, 7)),
                                                      one_each<int>(7),
                                                      first(matrices<Complex>(1, 7, Sides)),
                                                      one_each<int>(5)};
  kernel.run(exec);
  out.add("b", kernel.b);
}

inline std::vector<Workload> banded_workloads() {
  return {{"narrow band", banded<1, 2, 70>},
          {"middling band", banded<5, 6, 30>},
          {"middling bands", banded<5, 6, 70, 3>},
          {"wide band", banded<34, 1, 70>},
          {"many transposed sides of a band", many_transposed_sides},
          {"tall panel of a band", tall_band<true>},
          {"tall panel of a band, without pivoting", tall_band<false>},
          {"band in a kernel", band_in_a_kernel<2>},
          {"narrow band in a warp", band_in_a_kernel<1>}};
}

}  // namespace tessel::own::lu
