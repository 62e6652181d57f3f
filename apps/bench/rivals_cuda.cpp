#include "bench/rivals.hpp"

#if TESSEL_BENCH_CUB
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <memory>
#include <stdexcept>
#if TESSEL_BENCH_CUSOLVER
#include <cusolverDn.h>
#endif

namespace tessel::bench {
namespace {

template <class Status>
void require(Status status) {
  if (status != Status{}) {
    throw std::runtime_error("a CUDA library call failed with status " + std::to_string(status));
  }
}

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

/// CUB's calls give their workspace size when they are passed no workspace.
template <class Call>
ReadyCall with_workspace(const Call& call) {
  std::size_t bytes = 0;
  require(call(nullptr, bytes));
  return [call, bytes, workspace = device_array<char>(bytes)]() mutable { require(call(workspace.get(), bytes)); };
}

template <class Sample, class Level>
ReadyCall histogram_even(const Sample* samples, std::size_t n, int bins, Level high, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, samples, counts, bins + 1, Level{0}, high,
                                               static_cast<int>(n));
  });
}

}  // namespace

ReadyCall cub_sort(std::uint32_t* keys, std::uint32_t* values, std::size_t n) {
  const auto spare_keys = device_array<std::uint32_t>(n);
  const auto spare_values = device_array<std::uint32_t>(values != nullptr ? n : 0);
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    cub::DoubleBuffer<std::uint32_t> key_buffers(keys, spare_keys.get());
    cub::DoubleBuffer<std::uint32_t> value_buffers(values, spare_values.get());
    const cudaError_t status =
        values != nullptr
            ? cub::DeviceRadixSort::SortPairs(workspace, bytes, key_buffers, value_buffers, static_cast<int>(n))
            : cub::DeviceRadixSort::SortKeys(workspace, bytes, key_buffers, static_cast<int>(n));
    if (workspace != nullptr && key_buffers.Current() != keys) {  // only an input of a single tile ends in the spare
      require(cudaMemcpyAsync(keys, key_buffers.Current(), n * sizeof *keys, cudaMemcpyDeviceToDevice));
      require(cudaMemcpyAsync(values, value_buffers.Current(), values != nullptr ? n * sizeof *values : 0,
                              cudaMemcpyDeviceToDevice));
    }
    return status;
  });
}

ReadyCall cub_histogram(const float* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 1.0F, counts);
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
