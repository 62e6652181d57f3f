// The baseline libraries. Each is defined only if the build found it, and the constants say which were.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace tessel::bench {

inline constexpr bool has_cub = TESSEL_BENCH_CUB;
inline constexpr bool has_cuda_solvers = TESSEL_BENCH_CUSOLVER;  // with cuBLAS, cuSPARSE and cuRAND
inline constexpr bool has_vqsort = TESSEL_BENCH_VQSORT;
inline constexpr bool has_ips4o = TESSEL_BENCH_IPS4O;
inline constexpr bool has_gnu_parallel = TESSEL_BENCH_GNU_PARALLEL;
inline constexpr bool has_lapack = TESSEL_BENCH_LAPACK;

/// A call whose workspace is already allocated.
using ReadyCall = std::function<void()>;

/// Rows on the device. `values` may be null.
template <class Key>
struct RawRows {
  Key* keys;
  std::uint32_t* values;
  std::size_t n;
};

/// A sort between two buffers, CUB's fastest form. `bring_home` is not timed: it copies the result if that is in the
/// spare.
struct BufferedSort {
  ReadyCall sort;
  ReadyCall bring_home;
};

/// DeviceRadixSort of the low `bits`, for u32 with or without values, and float, u64 and double without.
template <class Key>
BufferedSort cub_sort(const RawRows<Key>& rows, int bits);
/// DeviceRadixSort::SortPairs into other arrays, of which the values' gets the order of the keys.
ReadyCall cub_argsort(const RawRows<float>& rows);
/// DeviceSegmentedSort::StableSortPairs, or StableSortKeys.
BufferedSort cub_segmented_sort(const RawRows<std::uint32_t>& rows, const int* offsets, std::size_t segments);
/// DeviceMergeSort::StableSortKeys, with a comparator.
ReadyCall cub_merge_sort(std::uint64_t* keys, std::size_t n);
/// DeviceHistogram::HistogramEven: on [0, 1) for float and double, and a bin for each value from 0 for u8, u16 and int.
template <class Sample>
ReadyCall cub_histogram(const Sample* samples, std::size_t n, int bins, unsigned* counts);
/// The same by MultiHistogramEven, for pixels of three u8 or floats.
template <class Sample>
ReadyCall cub_histogram_rgb(const Sample* samples, std::size_t pixels, int bins, unsigned* counts);
/// HistogramRange.
ReadyCall cub_histogram_range(const double* samples, std::size_t n, int bins, const double* edges, unsigned* counts);
/// cuRAND's Philox, for float and double: normal numbers, or uniform ones. For u32 it gives random bits.
template <class T>
ReadyCall curand_fill(T* values, std::size_t n, bool normal);
/// thrust::shuffle, with its buffer kept between calls.
ReadyCall thrust_shuffle(int* values, std::size_t n);
/// DeviceReduce::Sum, and DeviceScan's sums, for int, float and double.
template <class T>
ReadyCall cub_sum(const T* values, std::size_t n, T* total);
template <class T>
ReadyCall cub_scan(const T* in, T* out, std::size_t n, bool inclusive);
/// DeviceSelect::If, of the values below `limit`, or of their indices. `out` may be `in`.
ReadyCall cub_select_below(const double* in, double* out, std::size_t n, double limit, int* count);
ReadyCall cub_find_below(const double* in, int* indices, std::size_t n, double limit, int* count);
/// DeviceSegmentedReduce::Sum, and DeviceReduce::ReduceByKey.
ReadyCall cub_segmented_sum(const double* values, const int* offsets, std::size_t segments, double* sums);
ReadyCall cub_reduce_by_key(const int* keys, const double* values, std::size_t n, int* unique_keys, double* sums,
                            int* count);
/// DeviceRadixSort::SortPairs of keys below 2^bits, with `rows` as their values.
ReadyCall cub_order(const int* keys, int* sorted_keys, const int* rows, int* order, std::size_t n, int bits);
/// Highway's vqsort, on one thread, for u32, u64, float and double.
template <class Key>
ReadyCall vqsort(Key* keys, std::size_t n);
/// IPS4o on all threads, which is not stable. It takes each pair as one word, with the key in its upper half.
ReadyCall ips4o_sort_pairs(std::uint64_t* pairs, std::size_t n);
/// libstdc++'s parallel stable_sort, with a comparator.
ReadyCall gnu_parallel_stable_sort(std::uint64_t* keys, std::size_t n);

}  // namespace tessel::bench
