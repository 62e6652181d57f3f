// The Device behind Kokkos's HIP, and its cooperative launch.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>
#include <tessel/detail/backend/device.hpp>

#ifdef KOKKOS_ENABLE_HIP

namespace tessel::detail {

#if KOKKOS_VERSION >= 40000
using Gpu = Kokkos::HIP;
inline constexpr int hip_lanes = Kokkos::Impl::HIPTraits::WarpSize;
#else
using Gpu = Kokkos::Experimental::HIP;
inline constexpr int hip_lanes = Kokkos::Experimental::Impl::HIPTraits::WarpSize;
#endif

template <>
struct DeviceTraits<Gpu> {
  static constexpr Device built_for = hip_lanes == 64 ? devices::mi300 : devices::gfx1100;

  static Device of(const Gpu& /*exec*/) {
    const hipDeviceProp_t& gpu = Gpu::hip_device_prop();
    return {gpu.name,
            Vendor::amd,
            gpu.multiProcessorCount,
            hip_lanes,
            gpu.maxThreadsPerMultiProcessor,
            built_for.teams_per_sm,
            max(static_cast<int>(gpu.maxSharedMemoryPerMultiProcessor), built_for.scratch_per_sm),
            static_cast<int>(gpu.sharedMemPerBlock),
            false};
  }
};

/// Returns false, having launched nothing, if the instance cannot hold all the teams at once.
inline bool try_cooperative_launch(const Gpu& exec, const char* label, const void* function, int teams, dim3 shape,
                                   int scratch_bytes, void** arguments) {
  if (Gpu::hip_device_prop().cooperativeLaunch == 0) {
    return false;
  }
  hipError_t status = hipSetDevice(exec.hip_device());
  if (status == hipSuccess) {
    status = hipLaunchCooperativeKernel(function, teams, shape, arguments, scratch_bytes, exec.hip_stream());
  }
  if (status == hipErrorCooperativeLaunchTooLarge || status == hipErrorNotSupported) {
    static_cast<void>(hipGetLastError());  // or Kokkos would report it
    return false;
  }
  if (status != hipSuccess) {
    throw std::runtime_error(std::string(label) + ": " + hipGetErrorString(status));
  }
  return true;
}

}  // namespace tessel::detail

#endif
