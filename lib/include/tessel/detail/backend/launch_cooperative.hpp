// A cooperative launch, which Kokkos does not offer: all the kernel's teams are resident at once, so that they may wait
// for each other. A team may have all the scratch that the device allows, which on some is more than Kokkos gives.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tessel/detail/backend/launch_gpu.hpp>

namespace tessel::detail {

/// A GPU space specialises this with
///
///   most_teams(exec)                        how many teams the whole device surely holds
///   try_launch(exec, label, teams, kernel)  false, with nothing launched, if the instance cannot hold them
template <class Exec>
struct CooperativeLaunch;

/// How many teams of a kernel the instance holds at once, up to `teams`; 0 if not even two. An instance may have only a
/// share of the device, which no property shows, so this launches `idle`, an instance of the kernel with no work.
template <class Exec, class Kernel>
int co_resident_teams(const Exec& exec, const char* label, int teams, const Kernel& idle) {
  for (; teams > 1; teams /= 2) {
    if (CooperativeLaunch<Exec>::try_launch(exec, label, teams, idle)) {
      return teams;
    }
  }
  return 0;
}

/// For no more teams than co_resident_teams gave.
template <class Exec, class Kernel>
void launch_cooperative(const Exec& exec, const char* label, int teams, const Kernel& kernel) {
  if (!CooperativeLaunch<Exec>::try_launch(exec, label, teams, kernel)) {
    throw std::runtime_error(std::string(label) + ": the device no longer holds " + std::to_string(teams) + " teams");
  }
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

// A minimum of 1 (blocks an SM on CUDA, waves a SIMD on HIP) leaves a thread all the registers that a lone team can
// have.
template <class Kernel>
__global__ __launch_bounds__(Kernel::threads, 1) void cooperative_kernel(const Kernel kernel) {
  using Team = GpuTeam<Gpu, Kernel::threads>;
  extern __shared__ __align__(16) char cooperative_scratch[];
  const typename Team::Member member(nullptr, 0, 0, nullptr, 0, static_cast<int>(blockIdx.x),
                                     static_cast<int>(gridDim.x));
  kernel(Team(member), *reinterpret_cast<typename Kernel::Scratch*>(cooperative_scratch));
}

template <>
struct CooperativeLaunch<Gpu> {
  /// One for each SM, which the kernel's launch bounds ensure.
  static int most_teams(const Gpu& exec) { return device_of(exec).sms; }

  template <class Kernel>
  static bool try_launch(const Gpu& exec, const char* label, int teams, Kernel kernel) {
    std::uint64_t event = 0;
    const bool watched = Kokkos::Tools::profileLibraryLoaded();
    if (watched) {
      Kokkos::Tools::beginParallelFor(label, Kokkos::Profiling::Experimental::device_id(exec), &event);
    }
    const int lanes = device_of(exec).lanes;
    void* arguments[] = {&kernel};
    const bool launched =
        try_cooperative_launch(exec, label, reinterpret_cast<const void*>(&cooperative_kernel<Kernel>), teams,
                               dim3(lanes, Kernel::threads / lanes), sizeof(typename Kernel::Scratch), arguments);
    if (watched) {
      Kokkos::Tools::endParallelFor(event);
    }
    return launched;
  }
};

#endif

}  // namespace tessel::detail
