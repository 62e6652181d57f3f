#include "bench/rivals.hpp"

#if TESSEL_BENCH_VQSORT
#include <hwy/contrib/sort/vqsort.h>

#include <memory>

tessel::bench::ReadyCall tessel::bench::vqsort(std::uint32_t* keys, std::size_t n) {
  return [keys, n, sorter = std::make_shared<hwy::Sorter>()] { (*sorter)(keys, n, hwy::SortAscending()); };
}
#endif

#if TESSEL_BENCH_LAPACK
// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void dgetrf_(const int* rows, const int* cols, double* a, const int* stride, int* pivots, int* status);

tessel::bench::ReadyCall tessel::bench::lapack_getrf(double* a, int n, int* pivots, int* status) {
  return [=] { dgetrf_(&n, &n, a, &n, pivots, status); };
}
#endif
