// Launches a wide kernel.
//
// A wide kernel is a struct with its arguments as members, and
//   static constexpr int threads, teams_per_core;   // the team's size, and how many should share a multiprocessor
//   struct Scratch;                                 // laid over level-0 scratch; may hold anything on entry
//   template <class Team> void operator()(const Team&, Scratch&) const;
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/tile/wide_team.hpp>

namespace tessel::detail {

struct NoScratch {};

template <class Exec, class Kernel>
struct WideLaunch {
  using Team = WideTeam<Exec, Kernel::threads>;
  using Scratch = typename Kernel::Scratch;
  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t scratch_bytes = sizeof(Scratch) + alignment;
  // On CUDA a team has 48 KiB, of which Kokkos keeps 8 bytes for each warp and 24 more.
  static_assert(scratch_bytes + std::size_t{8} * (Kernel::threads / min_lanes + 3) <= std::size_t{48} * 1024);

  Kernel kernel;

  TESSEL_FUNCTION void operator()(const typename Team::Member& member) const {
    kernel(Team(member), *static_cast<Scratch*>(member.team_scratch(0).get_shmem_aligned(sizeof(Scratch), alignment)));
  }
};

template <class Exec, class Kernel>
void launch_wide(const Exec& exec, const char* label, i64 teams, const Kernel& kernel) {
  using Launch = WideLaunch<Exec, Kernel>;
  // Without the hint, Kokkos passes a large closure through constant memory and waits for the previous launch.
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Kernel::threads, Kernel::teams_per_core>,
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  if (teams > 0) {
    const int lanes = Lanes<Exec>::width_on(exec);
    Policy policy(exec, static_cast<int>(teams), Kernel::threads / lanes, lanes);
    Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(Launch::scratch_bytes)), Launch{kernel});
  }
}

template <class Exec>
i64 cores_of(const Exec& exec) {
  constexpr int threads_per_core = 2048;  // on data-centre GPUs; Kokkos does not give the number of cores itself
  return ceil_div(exec.concurrency(), threads_per_core);
}

/// How many of a kernel's teams the device holds at once.
template <class Kernel, class Exec>
i64 resident_teams(const Exec& exec) {
  return cores_of(exec) * Kernel::teams_per_core;
}

/// How many teams a kernel that strides over its work should have: enough to fill the device, if there is that much
/// work.
template <class Kernel, class Exec>
i64 striding_teams(const Exec& exec, i64 items, i64 least_items_per_thread = 1) {
  return smaller(resident_teams<Kernel>(exec), ceil_div(items, Kernel::threads * least_items_per_thread));
}

/// Launches a kernel whose teams stride over a list that only the device knows, of at most `most_items`. With a few
/// teams for each that is resident, the device evens out the load, and an empty list still costs little.
template <class Exec, class Kernel>
void launch_wide_over(const Exec& exec, const char* label, i64 most_items, const Kernel& kernel) {
  constexpr int turns = 6;
  launch_wide(exec, label, smaller(smaller(most_items, most_list_teams<Exec>), turns * resident_teams<Kernel>(exec)),
              kernel);
}

}  // namespace tessel::detail
