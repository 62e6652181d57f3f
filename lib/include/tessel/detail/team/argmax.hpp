// Argmax across a warp or a team, for pivoting: the candidate of largest magnitude, and of those the least index.
#pragma once

#include <tessel/detail/backend/lanes.hpp>

namespace tessel::detail {

/// Magnitude is u32 or u64. The default loses to any other.
template <class Magnitude>
struct Candidate {
  Magnitude magnitude = 0;
  u32 index = ~0U;

  TESSEL_FUNCTION void take_if_better(const Candidate& other) {
    if (other.magnitude > magnitude || (other.magnitude == magnitude && other.index < index)) {
      magnitude = other.magnitude;
      index = other.index;
    }
  }
};

/// Among the lanes that GpuTeam::reduce_max takes. All lanes of the warp call it.
template <int Group, class Team, class Magnitude>
TESSEL_FUNCTION Candidate<Magnitude> warp_argmax(const Team& team, const Candidate<Magnitude>& own) {
  Magnitude best = 0;
  if constexpr (sizeof(Magnitude) == 8) {
    const u32 high = team.template reduce_max<Group>(static_cast<u32>(own.magnitude >> 32));
    const u32 low = team.template reduce_max<Group>(own.magnitude >> 32 == high ? static_cast<u32>(own.magnitude) : 0);
    best = u64{high} << 32 | low;
  } else {
    best = team.template reduce_max<Group>(own.magnitude);
  }
  return {best, ~team.template reduce_max<Group>(own.magnitude == best ? ~own.index : 0)};
}

/// The index alone, when all are below `Indices`. One reduction of a magnitude's leading bits with the index nearly
/// always decides it, which saves a group that is narrower than a warp most of its shuffles.
template <int Group, u32 Indices, class Team, class Magnitude>
TESSEL_FUNCTION u32 warp_argmax_index(const Team& team, const Candidate<Magnitude>& own) {
  if (Group < team.lanes()) {
    const bool takes_part = own.index < Indices;
    const u32 leading = static_cast<u32>(own.magnitude >> (8 * sizeof(Magnitude) - 32)) | 1U << 31;
    const u32 key = takes_part ? leading / Indices * Indices + own.index : 0;
    const u32 best = team.template reduce_max<Group>(key);
    if (team.template reduce_max<64>(key != best && key / Indices == best / Indices ? 1 : 0) == 0) {
      return best != 0 ? best % Indices : Candidate<Magnitude>().index;
    }
  }
  return warp_argmax<Group>(team, own).index;
}

template <class Magnitude, int Threads>
struct TeamArgmax {
  static constexpr int widest_warp = 64;

  Magnitude magnitudes[Threads / min_lanes];  // apart, since a padded struct would be stored byte by byte
  u32 indices[Threads / min_lanes];

  TESSEL_FUNCTION Candidate<Magnitude> of_warp(int warp) const { return {magnitudes[warp], indices[warp]}; }

  /// Gives every thread the winner. Another barrier must pass before the next call.
  template <class Team>
  TESSEL_FUNCTION Candidate<Magnitude> find(const Team& team, const Candidate<Magnitude>& own) {
    const Candidate<Magnitude> best = warp_argmax<widest_warp>(team, own);
    if (team.lane() == 0) {
      magnitudes[team.warp()] = best.magnitude;
      indices[team.warp()] = best.index;
    }
    team.barrier();  // every warp's winner is written before they are compared
    if constexpr (Threads <= 2 * min_lanes) {
      Candidate<Magnitude> winner = of_warp(0);
      winner.take_if_better(of_warp(team.warps() - 1));
      return winner;
    } else {
      return warp_argmax<widest_warp>(team, of_warp(team.lane() % team.warps()));
    }
  }
};

}  // namespace tessel::detail
