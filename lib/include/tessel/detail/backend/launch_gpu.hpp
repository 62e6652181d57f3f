// Launches a GPU kernel, by a TeamPolicy.
//
// A GPU kernel is a struct with its arguments as members, and
//   static constexpr int threads, teams_per_sm;     // the team's size, and how many should share an SM if they fit
//   struct Scratch;                                 // laid over level-0 scratch; may hold anything on entry
//   template <class Team> void operator()(const Team&, Scratch&) const;
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/backend/gpu_team.hpp>
#include <tessel/detail/core/kernel_scope.hpp>

namespace tessel::detail {

struct NoScratch {};

template <class Exec>
inline constexpr bool has_own_memory =
    !Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Exec::memory_space>::accessible;

template <class Exec, class Kernel>
struct GpuLaunch {
  using Team = GpuTeam<Exec, Kernel::threads>;
  using Scratch = typename Kernel::Scratch;
  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t scratch_bytes = sizeof(Scratch) + alignment;
  static constexpr TeamFootprint footprint = TeamFootprint::of(Kernel::threads / min_lanes, min_lanes, scratch_bytes);
  static_assert(admits(devices::smallest, {}, footprint), "one team of a kernel must fit every GPU");

  Kernel kernel;

  TESSEL_FUNCTION void operator()(const typename Team::Member& member) const {
    kernel(Team(member), *static_cast<Scratch*>(member.team_scratch(0).get_shmem_aligned(sizeof(Scratch), alignment)));
  }
};

template <unsigned MostThreads, unsigned LeastResident, class Exec, class Kernel>
void launch_with_bounds(const Exec& exec, const char* label, int teams, int lanes, const Kernel& kernel,
                        std::size_t more_bytes = 0) {
  using Launch = GpuLaunch<Exec, Kernel>;
  // Without the hint, Kokkos passes a large closure through constant memory and waits for the previous launch.
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MostThreads, LeastResident>,
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  const KernelScope scope;  // on Reference, this thread runs the kernel
  Policy policy(exec, teams, Kernel::threads / lanes, lanes);
  Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(Launch::scratch_bytes + more_bytes)),
                       Launch{kernel});
}

/// The launch bounds are those of the device that the program is built for. The few kernels whose bounds a smaller one
/// could reject are compiled a second time, for one team an SM.
template <class Exec, class Kernel>
void launch_gpu(const Exec& exec, const char* label, i64 teams, const Kernel& kernel) {
  if (teams <= 0) {
    return;
  }
  constexpr Device built_for = DeviceTraits<Exec>::built_for;
  constexpr TeamFootprint footprint = GpuLaunch<Exec, Kernel>::footprint;
  constexpr LaunchBounds bounds = launch_bounds(built_for, footprint, Kernel::teams_per_sm);
  const Device device = device_of(exec);
  if constexpr (built_for.vendor == Vendor::nvidia && !admits(devices::smallest, bounds, footprint)) {
    if (!admits(device, bounds, footprint)) {
      launch_with_bounds<Kernel::threads, 1>(exec, label, static_cast<int>(teams), device.lanes, kernel);
      return;
    }
  }
  launch_with_bounds<bounds.most_threads, bounds.least_resident>(exec, label, static_cast<int>(teams), device.lanes,
                                                                 kernel);
}

/// How many of a kernel's teams the device holds at once.
template <class Kernel, class Exec>
i64 resident_teams(const Exec& exec) {
  constexpr TeamFootprint footprint = GpuLaunch<Exec, Kernel>::footprint;
  constexpr int by_registers = min(+Kernel::teams_per_sm, occupancy(DeviceTraits<Exec>::built_for, footprint));
  const Device device = device_of(exec);
  return i64{device.sms} * max(1, min(by_registers, occupancy(device, footprint)));
}

/// How many teams a kernel that strides over its work should have: enough to fill the device, if there is that much
/// work.
template <class Kernel, class Exec>
i64 striding_teams(const Exec& exec, i64 items, i64 least_items_per_thread = 1) {
  return min(resident_teams<Kernel>(exec), ceil_div(items, Kernel::threads * least_items_per_thread));
}

/// Launches a kernel whose teams stride over a list that only the device knows, of at most `most_items`. With a few
/// teams for each that is resident, the device evens out the load, and an empty list still costs little.
template <class Exec, class Kernel>
void launch_gpu_over(const Exec& exec, const char* label, i64 most_items, const Kernel& kernel) {
  constexpr int waves = 6;
  launch_gpu(exec, label, min(min(most_items, most_list_teams<Exec>), waves * resident_teams<Kernel>(exec)), kernel);
}

}  // namespace tessel::detail
