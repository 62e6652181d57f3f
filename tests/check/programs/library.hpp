// A shared library's kernels.
#pragma once

#include <Kokkos_Core.hpp>

/// Queues x(i) = i * i.
void fill_with_squares(const Kokkos::View<long*>& x);
