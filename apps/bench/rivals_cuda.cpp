#include "bench/rivals.hpp"

#if TESSEL_BENCH_CUB
#include <cub/device/device_histogram.cuh>

#include "bench/cuda_calls.hpp"
#if TESSEL_BENCH_CUSOLVER
#include <cusolverDn.h>
#endif

namespace tessel::bench {
namespace {

template <class Sample, class Level>
ReadyCall histogram_even(const Sample* samples, std::size_t n, int bins, Level high, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, samples, counts, bins + 1, Level{0}, high,
                                               static_cast<int>(n));
  });
}

}  // namespace

ReadyCall cub_histogram(const float* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 1.0F, counts);
}

ReadyCall cub_histogram(const std::uint16_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 65536, counts);
}

ReadyCall cub_histogram(const std::uint8_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 256, counts);
}

#if TESSEL_BENCH_CUSOLVER
ReadyCall cusolver_getrf(double* a, int n, int* pivots, int* status) {
  cusolverDnHandle_t created = nullptr;
  require(cusolverDnCreate(&created));
  const std::shared_ptr<cusolverDnContext> handle(created, cusolverDnDestroy);
  int size = 0;
  require(cusolverDnDgetrf_bufferSize(handle.get(), n, n, a, n, &size));
  return [=, workspace = device_array<double>(size)] {
    require(cusolverDnDgetrf(handle.get(), n, n, a, n, workspace.get(), pivots, status));
  };
}
#endif

}  // namespace tessel::bench
#endif
