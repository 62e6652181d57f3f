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

ReadyCall cub_histogram(const std::uint16_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 65536, counts);
}

ReadyCall cub_histogram(const std::uint8_t* samples, std::size_t n, int bins, unsigned* counts) {
  return histogram_even(samples, n, bins, 256, counts);
}

}  // namespace tessel::bench
#endif
