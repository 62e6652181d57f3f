// Declares the traits that make a space run the GPU kernels. This reaches no Kokkos header, so that a space can
// specialise them while Kokkos_Core.hpp is still being read. Each is described where it is defined.
#pragma once

#include <cstdint>
#include <tessel/detail/backend/device.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

template <class Exec>
struct Lanes;
template <class Exec>
struct CooperativeLaunch;
template <class Member>
struct NestedLoop;
template <class Member, class = void>
struct UsersWarps;

template <class Exec, class Kernel>
void launch_gpu(const Exec& exec, const char* label, i64 teams, const Kernel& kernel);

/// The most warps of a user's team that work.
inline constexpr int most_warps = 32;

/// The most teams that stride over one list.
template <class Exec>
inline constexpr i64 most_list_teams = INT32_MAX;

/// `match_any` from a ballot for each bit. `ballot(flag)` gives the lanes whose flag is set, and `all` is the whole
/// warp.
template <int Bits = 8, class Mask, class Ballot>
TESSEL_FUNCTION Mask match_any_by_ballots(u32 byte, Mask all, const Ballot& ballot) {
  TESSEL_UNROLL
  for (int bit = 0; bit < Bits; ++bit) {
    const bool set = (byte >> bit & 1) != 0;
    const Mask lanes = ballot(set);
    all &= set ? lanes : ~lanes;
  }
  return all;
}

}  // namespace tessel::detail
