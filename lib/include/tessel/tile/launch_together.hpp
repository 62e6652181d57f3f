// Launches a wide kernel whose teams are all resident at once, so that they may wait for each other. A GPU promises
// that only for a cooperative launch, which Kokkos does not offer.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

/// A wide space specialises this with
///
///   most_teams<Kernel>(exec)           how many teams can be launched together; 0 if the device cannot promise any
///   launch(exec, label, teams, kernel)
template <class Exec>
struct Together;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

#ifdef KOKKOS_ENABLE_CUDA
using Gpu = Kokkos::Cuda;
#else
using Gpu = Hip;
#endif

template <class Kernel>
__global__ __launch_bounds__(Kernel::threads, 1) void run_together(const Kernel kernel) {
  using Team = WideTeam<Gpu, Kernel::threads>;
  alignas(16) __shared__ char scratch[sizeof(typename Kernel::Scratch)];
  const typename Team::Member member(nullptr, 0, 0, nullptr, 0, static_cast<int>(blockIdx.x),
                                     static_cast<int>(gridDim.x));
  kernel(Team(member), *reinterpret_cast<typename Kernel::Scratch*>(scratch));
}

template <>
struct Together<Gpu> {
  /// One for each multiprocessor, which the kernel's launch bounds ensure.
  template <class Kernel>
  static int most_teams([[maybe_unused]] const Gpu& exec) {
#ifdef KOKKOS_ENABLE_CUDA
    const cudaDeviceProp& device = exec.cuda_device_prop();
#else
    const hipDeviceProp_t& device = Gpu::hip_device_prop();
#endif
    return device.cooperativeLaunch != 0 ? device.multiProcessorCount : 0;
  }

  template <class Kernel>
  static void launch(const Gpu& exec, const char* label, int teams, Kernel kernel) {
    std::uint64_t event = 0;
    const bool watched = Kokkos::Tools::profileLibraryLoaded();
    if (watched) {
      Kokkos::Tools::beginParallelFor(label, Kokkos::Profiling::Experimental::device_id(exec), &event);
    }
    const int lanes = Lanes<Gpu>::width_on(exec);
    const dim3 shape(lanes, Kernel::threads / lanes);
    const auto* const function = reinterpret_cast<const void*>(&run_together<Kernel>);
    void* arguments[] = {&kernel};
#ifdef KOKKOS_ENABLE_CUDA
    cudaError_t status = cudaSetDevice(exec.cuda_device());
    if (status == cudaSuccess) {
      status = cudaLaunchCooperativeKernel(function, teams, shape, arguments, 0, exec.cuda_stream());
    }
    const char* const failure = status == cudaSuccess ? nullptr : cudaGetErrorString(status);
#else
    const hipError_t status = hipLaunchCooperativeKernel(function, teams, shape, arguments, 0, exec.hip_stream());
    const char* const failure = status == hipSuccess ? nullptr : hipGetErrorString(status);
#endif
    if (watched) {
      Kokkos::Tools::endParallelFor(event);
    }
    if (failure != nullptr) {
      throw std::runtime_error(std::string(label) + ": " + failure);
    }
  }
};

#endif

}  // namespace tessel::detail
