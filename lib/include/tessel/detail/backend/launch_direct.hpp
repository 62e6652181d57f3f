// A kernel that CUDA or HIP launches itself, for what Kokkos does not offer.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/detail/backend/gpu_team.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

namespace tessel::detail {

// The second bound counts blocks an SM on CUDA, and waves a SIMD on HIP. With 1, a thread has all the registers that a
// lone team can.
template <class Kernel>
__global__ __launch_bounds__(Kernel::threads, Kernel::teams_per_sm) void direct_kernel(const Kernel kernel) {
  using Team = GpuTeam<Gpu, Kernel::threads>;
  extern __shared__ __align__(16) char direct_scratch[];
  const typename Team::Member member(nullptr, 0, 0, nullptr, 0, static_cast<int>(blockIdx.x),
                                     static_cast<int>(gridDim.x));
  kernel(Team(member), *reinterpret_cast<typename Kernel::Scratch*>(direct_scratch));
}

/// Returns launch(function, shape of a team, arguments), and shows that to Kokkos's tools as a parallel_for.
template <class Kernel, class Launch>
bool launch_directly(const Gpu& exec, const char* label, Kernel kernel, const Launch& launch) {
  std::uint64_t event = 0;
  const bool watched = Kokkos::Tools::profileLibraryLoaded();
  if (watched) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Profiling::Experimental::device_id(exec), &event);
  }
  const int lanes = device_of(exec).lanes;
  void* arguments[] = {&kernel};
  const bool launched =
      launch(reinterpret_cast<const void*>(&direct_kernel<Kernel>), dim3(lanes, Kernel::threads / lanes), arguments);
  if (watched) {
    Kokkos::Tools::endParallelFor(event);
  }
  return launched;
}

}  // namespace tessel::detail

#endif
