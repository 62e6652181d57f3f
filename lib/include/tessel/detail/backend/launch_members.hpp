// Launches a kernel that needs Kokkos's own team member, such as one that runs a user's body, from any host thread.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/core/host_scratch.hpp>

namespace tessel::detail {

#if KOKKOS_VERSION < 40000

/// Runs a league of one-thread teams on the calling thread, with team data and level-0 scratch of its own.
template <class Policy, class Kernel>
void run_league_here(const Policy& policy, const Kernel& kernel) {
  using TeamData = Kokkos::Impl::HostThreadTeamData;
  constexpr int reduce_bytes = 512;  // what Kokkos gives a team of one
  const auto shared_bytes = static_cast<int>(policy.scratch_size(0));
  const std::size_t bytes = TeamData::scratch_size(reduce_bytes, reduce_bytes, shared_bytes, 0);
  const HostScratch scratch(1, bytes);
  TeamData data;
  TeamData* pool[] = {&data};
  data.scratch_assign(scratch.of(0), bytes, reduce_bytes, reduce_bytes, shared_bytes, 0);
  TeamData::organize_pool(pool, 1);
  data.organize_team(1);
  for (int team = 0; team < policy.league_size(); ++team) {
    kernel(typename Policy::member_type(data, team, policy.league_size()));
  }
}

#endif

template <class Policy, class Kernel>
void launch_members(const std::string& label, const Policy& policy, const Kernel& kernel) {
#if KOKKOS_VERSION < 40000
  // Kokkos 3 gives all host threads the same team data on Serial. On OpenMP it has none but for the thread that started
  // it, and takes any other to be "in parallel".
  using Exec = typename Policy::execution_space;
  if constexpr (launch_is_synchronous<Exec>) {
    if (policy.team_size() == 1 && (Exec::concurrency() == 1 || Exec::in_parallel())) {
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(0, 1), [&](int /*i*/) { run_league_here(policy, kernel); });
      return;
    }
  }
#endif
  Kokkos::parallel_for(label, policy, kernel);
}

}  // namespace tessel::detail
