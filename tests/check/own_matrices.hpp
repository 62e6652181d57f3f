// The input of the workloads for the linear solvers.
#pragma once

#include <string>
#include <vector>

#include "check/workload.hpp"

namespace tessel::own::lu {

using Complex = Kokkos::complex<double>;
template <class Data>
using Strided = Kokkos::View<Data, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// Column-major matrices, one after another. An int is left unwritten.
template <class T>
Strided<T***> matrices(int count, int rows, int cols = 1) {
  Strided<T***> all(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("matrices")),
                    Kokkos::LayoutStride(count, rows * cols, rows, 1, cols, rows));
  for (std::size_t i = 0; i < all.size() && !std::is_same_v<T, int>; ++i) {
    all.data()[i] = static_cast<T>(Random(1, i).uniform<double>() - 0.5);
  }
  return all;
}

template <class T>
auto column(const Strided<T***>& all, int j = 0) {
  return Kokkos::subview(all, Kokkos::ALL, Kokkos::ALL, j);
}

template <class T>
auto one_each(int count) {
  return Kokkos::subview(matrices<T>(count, 1), Kokkos::ALL, 0, 0);
}

}  // namespace tessel::own::lu
