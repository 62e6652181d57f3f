// The lanes of a warp that reach one place in a user's kernel together, which may be any of them.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/lanes.hpp>

namespace tessel::detail {

/// A shuffle from a lane that is not active gives any value. On a host, the caller is alone.
class ActiveLanes {
 public:
#if defined(__CUDA_ARCH__)
  using Mask = u32;
  __device__ static ActiveLanes here() { return ActiveLanes(__activemask()); }
  __device__ static constexpr int lanes() { return 32; }
  __device__ static int lane() {
    int own;
    asm("mov.u32 %0, %%laneid;" : "=r"(own));
    return own;
  }
  __device__ Mask ballot(bool flag) const { return __ballot_sync(active_, flag); }
  template <class T>
  __device__ T shuffle(T value, int from) const {
    return __shfl_sync(active_, value, from);
  }
  template <class T>
  __device__ T shuffle_down(T value, int distance) const {
    return __shfl_down_sync(active_, value, distance);
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  using Mask = u64;
  __device__ static ActiveLanes here() { return ActiveLanes(__ballot(true)); }
  __device__ static constexpr int lanes() { return hip_lanes; }
  __device__ static int lane() { return static_cast<int>(__lane_id()); }
  __device__ static Mask ballot(bool flag) { return __ballot(flag); }
  template <class T>
  __device__ static T shuffle(T value, int from) {
    return __shfl(value, from);
  }
  template <class T>
  __device__ static T shuffle_down(T value, int distance) {
    return __shfl_down(value, distance);
  }
#else
  using Mask = u32;
  TESSEL_FUNCTION static ActiveLanes here() { return ActiveLanes(1); }
  TESSEL_FUNCTION static constexpr int lanes() { return 2; }
  TESSEL_FUNCTION static int lane() { return 0; }
  TESSEL_FUNCTION static Mask ballot(bool flag) { return flag ? 1 : 0; }
  template <class T>
  TESSEL_FUNCTION static T shuffle(T value, int /*from*/) {
    return value;
  }
  template <class T>
  TESSEL_FUNCTION static T shuffle_down(T value, int /*distance*/) {
    return value;
  }
#endif

  TESSEL_FUNCTION static ActiveLanes whole() { return ActiveLanes(~Mask{0} >> (8 * sizeof(Mask) - lanes())); }
  TESSEL_FUNCTION Mask active() const { return active_; }

 private:
  TESSEL_FUNCTION explicit ActiveLanes(Mask active) : active_(active) {}

  Mask active_;
};

}  // namespace tessel::detail
