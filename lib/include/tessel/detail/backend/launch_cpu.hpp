// CpuTeams on a Kokkos host space: one instantiation serves every CPU kernel. Its teams have one thread and their
// own scratch, so they are the iterations of a RangePolicy, which every Kokkos lets any host thread launch.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/host_scratch.hpp>
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <type_traits>

namespace tessel::detail {

/// Whether Exec's parallel_for is known to return only when the kernel has ended.
template <class Exec>
inline constexpr bool launch_is_synchronous = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool launch_is_synchronous<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool launch_is_synchronous<Kokkos::OpenMP> = true;
#endif

template <class Exec>
class CpuTeamsOn final : public CpuTeams {
  static_assert(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                "tessel runs on CUDA, HIP and host execution spaces only");

 public:
  explicit CpuTeamsOn(Workspace<Exec>& workspace)
      : workspace_(workspace), concurrency_(workspace.exec().concurrency()) {}

  [[nodiscard]] int concurrency() const override { return concurrency_; }
  void* workspace(std::size_t bytes) override { return workspace_.acquire(bytes); }

 private:
  struct Worker {
    CpuBody body;
    const HostScratch& scratch;
    int teams;
    int workers;

    void operator()(int worker) const {
      const KernelScope scope;
      for (int team = worker; team < teams; team += workers) {
        body.call(body.object, team, scratch.of(worker));
      }
    }
  };

  void launch(const char* label, int teams, std::size_t scratch_bytes, CpuBody body) const override {
    // For all threads, however few this launch takes, so that a call's first launch is the one that can fail.
    const HostScratch scratch(concurrency(), scratch_bytes);
    // Waking the other threads would take longer than a small kernel does. A tool is still shown every launch.
    if (teams == 1 && launch_is_synchronous<Exec> && !Kokkos::Tools::profileLibraryLoaded()) {
      body.call(body.object, 0, scratch.of(0));
      return;
    }
    const int workers = min(teams, concurrency());
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(workspace_.exec(), 0, workers, Kokkos::ChunkSize(1)),
                         Worker{body, scratch, teams, workers});
    if constexpr (!launch_is_synchronous<Exec>) {
      workspace_.exec().fence();
    }
  }

  Workspace<Exec>& workspace_;
  int concurrency_;
  KernelScope callers_scope_;  // the calling thread does some steps itself, between launches
};

}  // namespace tessel::detail
