// The rival libraries. Each is defined only if the build found it, and the constants say which were.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace tessel::bench {

inline constexpr bool has_cub = TESSEL_BENCH_CUB;
inline constexpr bool has_cusolver = TESSEL_BENCH_CUSOLVER;
inline constexpr bool has_vqsort = TESSEL_BENCH_VQSORT;
inline constexpr bool has_lapack = TESSEL_BENCH_LAPACK;

/// A call whose workspace is already allocated.
using ReadyCall = std::function<void()>;

/// DeviceRadixSort between two buffers, its fastest form. `values` may be null. With 32-bit keys it ends where it
/// began.
ReadyCall cub_sort(std::uint32_t* keys, std::uint32_t* values, std::size_t n);
/// DeviceHistogram::HistogramEven, on [0, 1) for floats and [0, 256) for bytes.
ReadyCall cub_histogram(const float* samples, std::size_t n, int bins, unsigned* counts);
ReadyCall cub_histogram(const std::uint8_t* samples, std::size_t n, int bins, unsigned* counts);
/// These two take a column-major matrix, and give 1-based pivots.
ReadyCall cusolver_getrf(double* a, int n, int* pivots, int* status);
ReadyCall lapack_getrf(double* a, int n, int* pivots, int* status);
/// Highway's vqsort, on one thread.
ReadyCall vqsort(std::uint32_t* keys, std::size_t n);

}  // namespace tessel::bench
