// The Device behind Kokkos::Cuda, and the launches that Kokkos does not offer.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>
#include <tessel/detail/backend/device.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace tessel::detail {

using Gpu = Kokkos::Cuda;

template <>
struct DeviceTraits<Gpu> {
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103)
  static constexpr Device built_for = devices::h100;
#elif defined(KOKKOS_ARCH_AMPERE80)
  static constexpr Device built_for = devices::a100;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_AMPERE87) || defined(KOKKOS_ARCH_ADA89) || \
    defined(KOKKOS_ARCH_BLACKWELL120) || defined(KOKKOS_ARCH_BLACKWELL121)
  static constexpr Device built_for = devices::l40s;
#elif defined(KOKKOS_ARCH_VOLTA70) || defined(KOKKOS_ARCH_VOLTA72)
  static constexpr Device built_for = devices::v100;
#else
  static constexpr Device built_for = devices::smallest;
#endif

  static Device of(const Gpu& exec) {
    const cudaDeviceProp& gpu = exec.cuda_device_prop();
    const int capability = 10 * gpu.major + gpu.minor;
    return {gpu.name,
            Vendor::nvidia,
            gpu.multiProcessorCount,
            gpu.warpSize,
            gpu.maxThreadsPerMultiProcessor,
            gpu.maxBlocksPerMultiProcessor,
            static_cast<int>(gpu.sharedMemPerMultiprocessor),
            static_cast<int>(gpu.sharedMemPerBlock),
            capability == 80 || capability == 90 || capability == 100};
  }
};

/// What a team may have if its kernel asks.
inline int most_scratch_bytes(const Gpu& exec) {
  const cudaDeviceProp& gpu = exec.cuda_device_prop();
  return static_cast<int>(
      min(gpu.sharedMemPerBlockOptin, gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock));
}

/// A function that needs more than the usual scratch is allowed all, so that no host thread lowers another's limit.
inline cudaError_t prepare_launch(const Gpu& exec, const void* function, int scratch_bytes) {
  const cudaError_t status = cudaSetDevice(exec.cuda_device());
  return status != cudaSuccess || scratch_bytes <= devices::smallest.scratch_per_team
             ? status
             : cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, most_scratch_bytes(exec));
}

inline void require_launched(const char* label, cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(label) + ": " + cudaGetErrorString(status));
  }
}

inline void launch_with_scratch(const Gpu& exec, const char* label, const void* function, int teams, dim3 shape,
                                int scratch_bytes, void** arguments) {
  require_launched(label, prepare_launch(exec, function, scratch_bytes));
  require_launched(label, cudaLaunchKernel(function, teams, shape, arguments, scratch_bytes, exec.cuda_stream()));
}

/// Returns false, having launched nothing, if the instance cannot hold all the teams at once.
inline bool try_cooperative_launch(const Gpu& exec, const char* label, const void* function, int teams, dim3 shape,
                                   int scratch_bytes, void** arguments) {
  if (exec.cuda_device_prop().cooperativeLaunch == 0) {
    return false;
  }
  require_launched(label, prepare_launch(exec, function, scratch_bytes));
  const cudaError_t status =
      cudaLaunchCooperativeKernel(function, teams, shape, arguments, scratch_bytes, exec.cuda_stream());
  if (status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorNotSupported) {
    static_cast<void>(cudaGetLastError());  // or Kokkos would report it
    return false;
  }
  require_launched(label, status);
  return true;
}

}  // namespace tessel::detail

#endif
