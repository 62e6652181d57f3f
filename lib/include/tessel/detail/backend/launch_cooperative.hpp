// A cooperative launch, which Kokkos does not offer: all the kernel's teams are resident at once, so that they may wait
// for each other. A team may have all the scratch that the device allows, which on some is more than Kokkos gives.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>
#include <tessel/detail/backend/launch_direct.hpp>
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

template <>
struct CooperativeLaunch<Gpu> {
  /// One for each SM, which the kernel's launch bounds ensure.
  static int most_teams(const Gpu& exec) { return device_of(exec).sms; }

  template <class Kernel>
  static bool try_launch(const Gpu& exec, const char* label, int teams, const Kernel& kernel) {
    return launch_directly(exec, label, kernel, [&](const void* function, dim3 shape, void** arguments) {
      return try_cooperative_launch(exec, label, function, teams, shape, sizeof(typename Kernel::Scratch), arguments);
    });
  }
};

#endif

}  // namespace tessel::detail
