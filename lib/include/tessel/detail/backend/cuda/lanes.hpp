// Lanes on CUDA. A team is launched as warps x 32 vector lanes, so threadIdx.x is the lane.
#pragma once

#include <tessel/detail/backend/cuda/device.hpp>
#include <tessel/detail/backend/lanes.hpp>

#ifdef KOKKOS_ENABLE_CUDA

// Kernels are also compiled for the host, where these instructions do not exist and are never reached.
#if TESSEL_DEVICE_PASS
#define TESSEL_CUDA_ONLY(...) __VA_ARGS__
#else
#define TESSEL_CUDA_ONLY(...) __builtin_trap()
#endif

namespace tessel::detail {

template <>
struct Lanes<Kokkos::Cuda> {
  using Member = Kokkos::TeamPolicy<Kokkos::Cuda>::member_type;
  using Mask = u32;
  static constexpr bool gpu = true;

  TESSEL_FUNCTION static int width(const Member& /*member*/) { return 32; }
  TESSEL_FUNCTION static int lane(const Member& /*member*/) { TESSEL_CUDA_ONLY(return static_cast<int>(threadIdx.x)); }

  // Eight ballots, which beat the match instruction.
  TESSEL_FUNCTION static Mask match_any(const Member& member, u32 byte) {
    sync(member);  // a ballot alone orders no memory
    Mask same = agreeing(byte & 1) & agreeing(byte & 2);
    TESSEL_UNROLL
    for (int bit = 2; bit < 8; bit += 2) {
      const Mask low = agreeing(byte & (1U << bit));
      const Mask high = agreeing(byte & (2U << bit));
      TESSEL_CUDA_ONLY(asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(same) : "r"(low), "r"(high)));  // a three-way and
    }
    return same;
  }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const Member& /*member*/, [[maybe_unused]] T value, [[maybe_unused]] int from) {
    if constexpr (std::is_arithmetic_v<T>) {
      TESSEL_CUDA_ONLY(return __shfl_sync(0xffffffff, value, from));
    } else {
      TESSEL_CUDA_ONLY(return by_words(value, [from](u32 word) { return __shfl_sync(0xffffffff, word, from); }));
    }
  }

  TESSEL_FUNCTION static Mask ballot(const Member& /*member*/, [[maybe_unused]] bool flag) {
    TESSEL_CUDA_ONLY(return __ballot_sync(0xffffffff, flag));
  }

  TESSEL_FUNCTION static u32 reduce_max([[maybe_unused]] const Member& member, u32 word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    word = __reduce_max_sync(0xffffffff, word);
#else
    for (int distance = 1; distance < 32; distance *= 2) {
      word = max(word, shuffle(member, word, lane(member) ^ distance));
    }
#endif
    return word;
  }

  TESSEL_FUNCTION static void sync(const Member& /*member*/) { TESSEL_CUDA_ONLY(__syncwarp()); }
  // Kokkos's team_barrier branches on the block's shape.
  TESSEL_FUNCTION static void barrier(const Member& /*member*/) { TESSEL_CUDA_ONLY(__syncthreads()); }
  TESSEL_FUNCTION static void pause(const Member& /*member*/) {}

 private:
  /// The lanes whose flag is zero exactly if the caller's is.
  TESSEL_FUNCTION static Mask agreeing([[maybe_unused]] u32 flag) {
    Mask lanes = 0;
    // The complement is written as x * -1 - 1, which runs on the multiplier while the ballots fill the integer unit.
    // The -1 comes from the block's depth, always 1, so that the compiler cannot turn it back.
    TESSEL_CUDA_ONLY(
        asm volatile("{\n"
                     ".reg .pred set;\n"
                     "setp.ne.u32 set, %1, 0;\n"
                     "vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                     "@!set mad.lo.u32 %0, %0, %2, %2;\n"
                     "}"
                     : "=r"(lanes)
                     : "r"(flag), "r"(0 - blockDim.z)));
    return lanes;
  }
};

}  // namespace tessel::detail

#undef TESSEL_CUDA_ONLY
#endif
