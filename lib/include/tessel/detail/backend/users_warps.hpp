// A team of a user's kernel, of any size and vector length, seen as warps. It takes none of the user's scratch.
//
//   lanes(), lane()        a power of two, and the caller's lane
//   warps(), warp()        how many whole warps work, up to `most_warps`; the caller's may be past them
//   items                  how many neighbouring elements suit a lane
//   shuffle(value, from)   within a working warp
//   barrier()              for the whole team
//   share(value, use)      gives all threads use(of), where of(w) is the value of warp w's first lane
//   gpu                    whether lanes run together. If so, there is also
//   first_warp()           all lanes that the first warp has, be they a power of two or not, with GpuTeam's lanes(),
//                          lane(), shuffle, reduce_max and sync_lanes, and any(flag). Only a thread that finds
//                          has_caller() calls them
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/lanes.hpp>

namespace tessel::detail {

/// On a CPU, each thread is a warp of one lane.
template <class Member, class>
struct UsersWarps {
  static constexpr bool gpu = false;
  static constexpr int items = 16;
  const Member& member;

  TESSEL_FUNCTION static int lanes() { return 1; }
  TESSEL_FUNCTION static int lane() { return 0; }
  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION int warps() const { return min<int>(member.team_size(), +most_warps); }
  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION int warp() const { return member.team_rank(); }
  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION void barrier() const { member.team_barrier(); }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const T& value, int /*from*/) {
    return value;
  }

  TESSEL_MAY_CALL_HOST
  template <class T>
  TESSEL_FUNCTION T value_of(T value, int from) const {
    if (member.team_size() > 1) {
      member.team_broadcast(value, from);
    }
    return value;
  }

  template <class T, class Use>
  TESSEL_FUNCTION T share(const T& value, const Use& use) const {
    barrier();
    return use([&](int from) { return value_of(value, from); });
  }
};

#if (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)) && TESSEL_DEVICE_PASS

/// Threads and vector lanes are taken as the hardware packs them. A team of less than a warp uses a power of two.
template <class Member>
struct UsersWarps<Member, std::enable_if_t<std::is_same_v<Member, Lanes<Gpu>::Member>>> {
  static constexpr bool gpu = true;
  static constexpr int items = 1;
  const Member& member;

  /// Lanes that a small team lacks count as having exited, so the mask is a constant.
  struct FirstWarp {
    const Member& member;

    /// All threads call it. The shuffle shows the compiler that lanes agree, so that it guards no later one.
    __device__ bool has_caller() const { return shuffle(rank(), 0) == 0; }
    __device__ int lanes() const { return min(Lanes<Gpu>::width(member), size()); }
    __device__ static int lane() { return rank(); }
    __device__ bool any(bool flag) const { return Lanes<Gpu>::ballot(member, flag) != 0; }
    __device__ void sync_lanes() const { Lanes<Gpu>::sync(member); }

    template <class T>
    __device__ T shuffle(const T& value, int from) const {
      return Lanes<Gpu>::shuffle(member, value, from);
    }

    template <int Group>
    __device__ u32 reduce_max(u32 word) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
      return Lanes<Gpu>::reduce_max(member, word);
#else
      for (int distance = 1; distance < lanes(); distance *= 2) {
        word = max(word, shuffle(word, lane() >= distance ? lane() - distance : lane() - distance + lanes()));
      }
      return word;
#endif
    }
  };

  __device__ FirstWarp first_warp() const { return {member}; }

  __device__ int lanes() const { return min(Lanes<Gpu>::width(member), 1 << (63 - leading_zeros(size()))); }
  __device__ int lane() const { return rank() & (lanes() - 1); }
  __device__ int warps() const { return size() >> trailing_zeros(static_cast<u32>(lanes())); }
  __device__ int warp() const { return rank() >> trailing_zeros(static_cast<u32>(lanes())); }
  __device__ static void barrier() { __syncthreads(); }

  template <class T>
  __device__ T shuffle(const T& value, int from) const {
#ifdef KOKKOS_ENABLE_CUDA
    return by_words(value, [&](u32 word) { return __shfl_sync(0xffffffffU >> (32 - lanes()), word, from); });
#else
    return by_words(value, [&](u32 word) { return __shfl(word, from); });
#endif
  }

  template <class T, class Use>
  __device__ T share(const T& value, const Use& use) const {
    __shared__ u64 words[most_warps * ((sizeof(T) + 7) / 8)];
    T* const values = reinterpret_cast<T*>(words);
    barrier();  // an earlier call's values are read before these replace them
    if (lane() == 0 && warp() < warps()) {
      values[warp()] = value;
    }
    barrier();
    return use([values](int from) { return values[from]; });
  }

 private:
  __device__ static int size() { return static_cast<int>(blockDim.x * blockDim.y); }
  __device__ static int rank() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }
};

#endif

}  // namespace tessel::detail
