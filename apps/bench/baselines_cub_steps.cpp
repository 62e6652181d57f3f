#include "bench/baselines.hpp"

#if TESSEL_BENCH_CUB
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {
namespace {

struct IsBelow {
  const double* values;
  double limit;

  __device__ bool operator()(double value) const { return value < limit; }
  __device__ bool operator()(int i) const { return values[i] < limit; }
};

struct Add {
  __device__ double operator()(double a, double b) const { return a + b; }
};

}  // namespace

template <class T>
ReadyCall cub_sum(const T* values, std::size_t n, T* total) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(workspace, bytes, values, total, static_cast<int>(n));
  });
}

template <class T>
ReadyCall cub_scan(const T* in, T* out, std::size_t n, bool inclusive) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return inclusive ? cub::DeviceScan::InclusiveSum(workspace, bytes, in, out, static_cast<int>(n))
                     : cub::DeviceScan::ExclusiveSum(workspace, bytes, in, out, static_cast<int>(n));
  });
}

template ReadyCall cub_sum(const int*, std::size_t, int*);
template ReadyCall cub_sum(const float*, std::size_t, float*);
template ReadyCall cub_sum(const double*, std::size_t, double*);
template ReadyCall cub_scan(const int*, int*, std::size_t, bool);
template ReadyCall cub_scan(const float*, float*, std::size_t, bool);
template ReadyCall cub_scan(const double*, double*, std::size_t, bool);

ReadyCall cub_select_below(const double* in, double* out, std::size_t n, double limit, int* count) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return in == out ? cub::DeviceSelect::If(workspace, bytes, out, count, n, IsBelow{in, limit})
                     : cub::DeviceSelect::If(workspace, bytes, in, out, count, n, IsBelow{in, limit});
  });
}

ReadyCall cub_find_below(const double* in, int* indices, std::size_t n, double limit, int* count) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceSelect::If(workspace, bytes, thrust::counting_iterator<int>(0), indices, count, n,
                                 IsBelow{in, limit});
  });
}

ReadyCall cub_segmented_sum(const double* values, const int* offsets, std::size_t segments, double* sums) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(workspace, bytes, values, sums, segments, offsets, offsets + 1);
  });
}

ReadyCall cub_reduce_by_key(const int* keys, const double* values, std::size_t n, int* unique_keys, double* sums,
                            int* count) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(workspace, bytes, keys, unique_keys, values, sums, count, Add(),
                                          static_cast<int>(n));
  });
}

ReadyCall cub_order(const int* keys, int* sorted_keys, const int* rows, int* order, std::size_t n, int bits) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, sorted_keys, rows, order, static_cast<int>(n), 0,
                                           bits);
  });
}

}  // namespace tessel::bench
#endif
