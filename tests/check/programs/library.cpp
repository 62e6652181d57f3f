#include "library.hpp"

void fill_with_squares(const Kokkos::View<long*>& x) {
  Kokkos::parallel_for(
      "squares", x.size(), KOKKOS_LAMBDA(long i) { x(i) = i * i; });
}
