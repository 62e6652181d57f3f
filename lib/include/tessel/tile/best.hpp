// Finds, among lanes or in a wide team, the candidate of largest merit, and of those the one with the least place.
#pragma once

#include <tessel/tile/lanes.hpp>

namespace tessel::detail {

/// Merit is u32 or u64. The default loses to any other.
template <class Merit>
struct Candidate {
  Merit merit = 0;
  u32 place = ~0U;

  TESSEL_FUNCTION void take_if_better(const Candidate& other) {
    if (other.merit > merit || (other.merit == merit && other.place < place)) {
      merit = other.merit;
      place = other.place;
    }
  }
};

/// Among the lanes that WideTeam::largest takes. All lanes of the warp call it.
template <int Group, class Team, class Merit>
TESSEL_FUNCTION Candidate<Merit> best_of_lanes(const Team& team, const Candidate<Merit>& own) {
  Merit best = 0;
  if constexpr (sizeof(Merit) == 8) {
    const u32 high = team.template largest<Group>(static_cast<u32>(own.merit >> 32));
    const u32 low = team.template largest<Group>(own.merit >> 32 == high ? static_cast<u32>(own.merit) : 0);
    best = u64{high} << 32 | low;
  } else {
    best = team.template largest<Group>(own.merit);
  }
  return {best, ~team.template largest<Group>(own.merit == best ? ~own.place : 0)};
}

/// The place alone, when all places are below `Places`. One reduction of a merit's leading bits with the place nearly
/// always settles it, which saves a group that is narrower than a warp most of its shuffles.
template <int Group, u32 Places, class Team, class Merit>
TESSEL_FUNCTION u32 best_place_of_lanes(const Team& team, const Candidate<Merit>& own) {
  if (Group < team.lanes()) {
    const bool takes_part = own.place < Places;
    const u32 leading = static_cast<u32>(own.merit >> (8 * sizeof(Merit) - 32)) | 1U << 31;
    const u32 key = takes_part ? leading / Places * Places + own.place : 0;
    const u32 best = team.template largest<Group>(key);
    if (team.template largest<64>(key != best && key / Places == best / Places ? 1 : 0) == 0) {
      return best != 0 ? best % Places : Candidate<Merit>().place;
    }
  }
  return best_of_lanes<Group>(team, own).place;
}

template <class Merit, int Threads>
struct BestOfTeam {
  static constexpr int widest_warp = 64;

  Merit merits[Threads / min_lanes];  // apart, since a padded struct would be stored byte by byte
  u32 places[Threads / min_lanes];

  TESSEL_FUNCTION Candidate<Merit> of_warp(int warp) const { return {merits[warp], places[warp]}; }

  /// Gives every thread the winner. Another barrier must pass before the next call.
  template <class Team>
  TESSEL_FUNCTION Candidate<Merit> find(const Team& team, const Candidate<Merit>& own) {
    const Candidate<Merit> best = best_of_lanes<widest_warp>(team, own);
    if (team.lane() == 0) {
      merits[team.warp()] = best.merit;
      places[team.warp()] = best.place;
    }
    team.barrier();  // every warp's winner is written before they are compared
    if constexpr (Threads <= 2 * min_lanes) {
      Candidate<Merit> winner = of_warp(0);
      winner.take_if_better(of_warp(team.warps() - 1));
      return winner;
    } else {
      return best_of_lanes<widest_warp>(team, of_warp(team.lane() % team.warps()));
    }
  }
};

}  // namespace tessel::detail
