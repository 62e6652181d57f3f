// Lanes on HIP. A team is launched as wavefronts x vector lanes, so threadIdx.x is the lane.
#pragma once

#include <tessel/detail/backend/hip/device.hpp>
#include <tessel/detail/backend/lanes.hpp>

#ifdef KOKKOS_ENABLE_HIP

namespace tessel::detail {

// Clang accepts a call to a device function from an inline function that the host never uses.
template <>
struct Lanes<Gpu> {
  using Member = Kokkos::TeamPolicy<Gpu>::member_type;
  using Mask = u64;
  static constexpr bool gpu = true;

  TESSEL_FUNCTION static int width(const Member& /*member*/) { return hip_lanes; }
  TESSEL_FUNCTION static int lane(const Member& /*member*/) { return static_cast<int>(threadIdx.x); }

  TESSEL_FUNCTION static Mask match_any(const Member& member, u32 byte) {
    sync(member);  // a ballot alone orders no memory
    return match_any_by_ballots(byte, ~Mask{0} >> (64 - hip_lanes), [](bool set) -> Mask { return __ballot(set); });
  }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const Member& /*member*/, T value, int from) {
    if constexpr (std::is_arithmetic_v<T>) {
      return __shfl(value, from, hip_lanes);
    } else {
      return by_words(value, [from](u32 word) { return __shfl(word, from, hip_lanes); });
    }
  }

  TESSEL_FUNCTION static Mask ballot(const Member& /*member*/, bool flag) { return __ballot(flag); }

  TESSEL_FUNCTION static u32 reduce_max(const Member& member, u32 word) {
    for (int distance = 1; distance < hip_lanes; distance *= 2) {
      word = max(word, shuffle(member, word, lane(member) ^ distance));
    }
    return word;
  }

  TESSEL_FUNCTION static void sync(const Member& /*member*/) {
#if TESSEL_DEVICE_PASS
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
  }

  TESSEL_FUNCTION static void barrier(const Member& member) { member.team_barrier(); }
  TESSEL_FUNCTION static void pause(const Member& /*member*/) {}
};

}  // namespace tessel::detail

#endif
