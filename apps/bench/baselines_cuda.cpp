#include "bench/baselines.hpp"

#if TESSEL_BENCH_CUB
#include <cub/device/device_histogram.cuh>

#include "bench/cuda_calls.hpp"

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

ReadyCall cub_histogram(const double* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 1.0, counts);
}

ReadyCall cub_histogram_range(const double* samples, std::size_t n, int bins, const double* edges, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramRange(workspace, bytes, samples, counts, bins + 1, edges,
                                                static_cast<int>(n));
  });
}

ReadyCall cub_histogram_rgb(const std::uint8_t* bytes, std::size_t pixels, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& workspace_bytes) {
    using Levels = cuda::std::array<int, 3>;
    return cub::DeviceHistogram::MultiHistogramEven<3, 3>(
        workspace, workspace_bytes, bytes, cuda::std::array<unsigned*, 3>{counts, counts + 256, counts + 512},
        Levels{257, 257, 257}, Levels{0, 0, 0}, Levels{256, 256, 256}, static_cast<int>(pixels));
  });
}

ReadyCall cub_histogram(const std::uint16_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 65536, counts);
}

ReadyCall cub_histogram(const std::uint8_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 256, counts);
}

}  // namespace tessel::bench
#endif
