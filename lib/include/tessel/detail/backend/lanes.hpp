// The trait that says whether a space runs the GPU kernels, and its warp-level primitives.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/gpu_traits.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Scratch that has a row for each warp is sized for this width.
inline constexpr int min_lanes = 32;

/// A space runs the CPU kernels unless it specialises this. A GPU space gives its DeviceTraits, and:
///
///   Mask                         an unsigned type with a bit for each lane
///   width(member), lane(member)  lanes in a warp, which is 32 or 64, and the caller's lane
///   match_any(member, byte)      the lanes that passed the same byte as the caller; starts with a sync
///   ballot(member, flag)         the lanes whose flag is set
///   shuffle(member, value, from) the value that lane `from` passed, of any type that is copied as bytes
///   reduce_max(member, word)     the largest u32 that a lane passed
///   sync(member)                 orders the memory accesses of a warp's lanes
///   barrier(member)              the same for the whole team
///   pause(member)                lets other teams run while the caller polls
///
/// All lanes of a warp call match_any, ballot, shuffle, reduce_max and sync together.
template <class Exec>
struct Lanes {
  static constexpr bool gpu = false;
};

template <class Exec>
inline constexpr bool is_gpu = Lanes<Exec>::gpu;

/// Passes a value of any size through `move`, which takes and gives a u32.
template <class T, class Move>
TESSEL_FUNCTION T by_words(const T& value, const Move& move) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  TESSEL_UNROLL
  for (u32& word : words) {
    word = move(word);
  }
  T moved = value;
  __builtin_memcpy(static_cast<void*>(&moved), words, sizeof(T));
  return moved;
}

}  // namespace tessel::detail

#ifdef KOKKOS_ENABLE_CUDA
#include <tessel/detail/backend/cuda/lanes.hpp>
#endif
#ifdef KOKKOS_ENABLE_HIP
#include <tessel/detail/backend/hip/lanes.hpp>
#endif
