#include "bench/baselines.hpp"

#if TESSEL_BENCH_CUB
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <type_traits>

#include "bench/cuda_calls.hpp"

namespace tessel::bench {
namespace {

struct Ascending {
  __device__ bool operator()(std::uint64_t a, std::uint64_t b) const { return a < b; }
};

/// `call` takes CUB's workspace and its size, and the buffers of keys and of values.
template <class Key, class Call>
BufferedSort between_buffers(const RawRows<Key>& rows, const Call& call) {
  const std::size_t values = rows.values != nullptr ? rows.n : 0;
  const auto spare_keys = device_array<Key>(rows.n);
  const auto spare_values = device_array<std::uint32_t>(values);
  const auto in_spare = std::make_shared<bool>();
  return {
      with_workspace([=](void* workspace, std::size_t& bytes) {
        cub::DoubleBuffer<Key> key_buffers(rows.keys, spare_keys.get());
        cub::DoubleBuffer<std::uint32_t> value_buffers(rows.values, spare_values.get());
        const cudaError_t status = call(workspace, bytes, key_buffers, value_buffers);
        *in_spare = key_buffers.Current() != rows.keys;
        return status;
      }),
      [=] {
        if (*in_spare) {
          require(cudaMemcpy(rows.keys, spare_keys.get(), rows.n * sizeof(Key), cudaMemcpyDeviceToDevice));
          require(cudaMemcpy(rows.values, spare_values.get(), values * sizeof *rows.values, cudaMemcpyDeviceToDevice));
        }
      }};
}

}  // namespace

template <class Key>
BufferedSort cub_sort(const RawRows<Key>& rows, int bits) {
  return between_buffers(rows, [=](void* workspace, std::size_t& bytes, auto& keys, [[maybe_unused]] auto& values) {
    if constexpr (std::is_same_v<Key, std::uint32_t>) {
      if (rows.values != nullptr) {
        return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, values, static_cast<int>(rows.n), 0, bits);
      }
    }
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, keys, static_cast<int>(rows.n), 0, bits);
  });
}

template BufferedSort cub_sort(const RawRows<std::uint32_t>&, int);
template BufferedSort cub_sort(const RawRows<std::uint64_t>&, int);
template BufferedSort cub_sort(const RawRows<float>&, int);
template BufferedSort cub_sort(const RawRows<double>&, int);

ReadyCall cub_argsort(const RawRows<float>& rows) {
  const auto sorted = device_array<float>(rows.n);
  const auto numbers = device_array<std::uint32_t>(rows.n);
  thrust::sequence(thrust::device, numbers.get(), numbers.get() + rows.n);
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, rows.keys, sorted.get(), numbers.get(), rows.values,
                                           static_cast<int>(rows.n));
  });
}

BufferedSort cub_segmented_sort(const RawRows<std::uint32_t>& rows, const int* offsets, std::size_t segments) {
  return between_buffers(rows, [=](void* workspace, std::size_t& bytes, auto& keys, auto& values) {
    if (rows.values == nullptr) {
      return cub::DeviceSegmentedSort::StableSortKeys(workspace, bytes, keys, rows.n, segments, offsets, offsets + 1);
    }
    return cub::DeviceSegmentedSort::StableSortPairs(workspace, bytes, keys, values, rows.n, segments, offsets,
                                                     offsets + 1);
  });
}

ReadyCall cub_merge_sort(std::uint64_t* keys, std::size_t n) {
  return with_workspace([=](void* workspace, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(workspace, bytes, keys, static_cast<int>(n), Ascending());
  });
}

}  // namespace tessel::bench
#endif
