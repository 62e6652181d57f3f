// The team that runs a user's body, on any space: Kokkos's member, and what a scheduler needs beside it.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <thread>

namespace tessel::detail {

/// Whether device_ticks counts.
inline constexpr bool has_device_ticks = TESSEL_DEVICE_PASS != 0;

template <class Exec>
class MemberTeam {
 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  TESSEL_FUNCTION explicit MemberTeam(const Member& member) : member_(member) {}

  TESSEL_FUNCTION int index() const { return member_.league_rank(); }
  TESSEL_FUNCTION bool leads() const { return member_.team_rank() == 0; }
  TESSEL_FUNCTION void barrier() const { member_.team_barrier(); }

  /// Leaves the processor and the memory system to others, after `polls` that found nothing.
  TESSEL_FUNCTION void rest([[maybe_unused]] u32 polls) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    __nanosleep(polls < 16 ? 50 : 400);
#elif defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_s_sleep(4);
#elif !TESSEL_DEVICE_PASS
    if constexpr (is_gpu<Exec>) {
      Lanes<Exec>::pause(member_);
    } else if (polls >= 1024) {
      std::this_thread::yield();  // there may be more threads than cores
    }
#endif
  }

 private:
  const Member& member_;
};

}  // namespace tessel::detail
