// NarrowTeams on a Kokkos host space: one TeamPolicy instantiation serves every narrow kernel.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/core/kernel_scope.hpp>
#include <tessel/core/workspace.hpp>
#include <tessel/tile/narrow_teams.hpp>
#include <type_traits>

namespace tessel::detail {

/// Whether Exec's parallel_for is known to return only when the kernel has ended.
template <class Exec>
inline constexpr bool launches_block = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool launches_block<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool launches_block<Kokkos::OpenMP> = true;
#endif

template <class Exec>
class NarrowTeamsOn final : public NarrowTeams {
  static_assert(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                "tessel runs on CUDA, HIP and host execution spaces only");
  using Policy = Kokkos::TeamPolicy<Exec>;

 public:
  explicit NarrowTeamsOn(Workspace<Exec>& workspace) : workspace_(workspace) {}

  [[nodiscard]] int concurrency() const override { return workspace_.exec().concurrency(); }
  void* workspace(std::size_t bytes) override { return workspace_.acquire(bytes); }

 private:
  // Both scratch levels are ordinary memory on a host, and level 1 has the larger limit.
  static constexpr int level = 1;
  static constexpr std::size_t cache_line = 64;

  struct Kernel {
    NarrowBody body;
    std::size_t scratch_bytes;

    void operator()(const typename Policy::member_type& member) const {
      const KernelScope scope;
      body.call(body.object, member.league_rank(),
                member.team_scratch(level).get_shmem_aligned(scratch_bytes, cache_line));
    }
  };

  void launch(const char* label, int teams, std::size_t scratch_bytes, NarrowBody body) const override {
    Policy policy(workspace_.exec(), teams, 1);
    policy.set_chunk_size(1).set_scratch_size(level, Kokkos::PerTeam(scratch_bytes + cache_line));
    Kokkos::parallel_for(label, policy, Kernel{body, scratch_bytes});
    if constexpr (!launches_block<Exec>) {
      workspace_.exec().fence();
    }
  }

  Workspace<Exec>& workspace_;
  KernelScope callers_scope_;  // the calling thread does some steps itself, between launches
};

}  // namespace tessel::detail
