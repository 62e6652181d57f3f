#include "bench/baselines.hpp"

#if TESSEL_BENCH_CUB
#include <cub/device/device_histogram.cuh>
#include <type_traits>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {
namespace {

template <class Sample>
using Level = std::conditional_t<std::is_integral_v<Sample>, int, Sample>;

template <class Sample>
Level<Sample> highest_level(int bins) {
  return static_cast<Level<Sample>>(std::is_integral_v<Sample> ? bins : 1);
}

}  // namespace

template <class Sample>
ReadyCall cub_histogram(const Sample* samples, std::size_t n, int bins, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, samples, counts, bins + 1, Level<Sample>{0},
                                               highest_level<Sample>(bins), static_cast<int>(n));
  });
}

template <class Sample>
ReadyCall cub_histogram_rgb(const Sample* samples, std::size_t pixels, int bins, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    const auto thrice = [](auto value) { return cuda::std::array{value, value, value}; };
    return cub::DeviceHistogram::MultiHistogramEven<3, 3>(
        workspace, bytes, samples, cuda::std::array{counts, counts + bins, counts + 2 * bins}, thrice(bins + 1),
        thrice(Level<Sample>{0}), thrice(highest_level<Sample>(bins)), static_cast<int>(pixels));
  });
}

ReadyCall cub_histogram_range(const double* samples, std::size_t n, int bins, const double* edges, unsigned* counts) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramRange(workspace, bytes, samples, counts, bins + 1, edges,
                                                static_cast<int>(n));
  });
}

template ReadyCall cub_histogram(const std::uint8_t*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram(const std::uint16_t*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram(const int*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram(const float*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram(const double*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram_rgb(const std::uint8_t*, std::size_t, int, unsigned*);
template ReadyCall cub_histogram_rgb(const float*, std::size_t, int, unsigned*);

}  // namespace tessel::bench
#endif
