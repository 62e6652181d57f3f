// Prefix sums across a warp, by shuffles, and across a team, from the warps' totals.
#pragma once

#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// The sum of `value` over this lane and those below it.
template <class Team, class T>
TESSEL_FUNCTION T warp_inclusive_sum(const Team& team, T value) {
  TESSEL_UNROLL
  for (int distance = 1; distance < team.lanes(); distance *= 2) {
    const T below = team.shuffle(value, (team.lane() - distance) & (team.lanes() - 1));
    value += team.lane() >= distance ? below : 0;
  }
  return value;
}

/// Joins the values of all lanes by an `op` whose order cannot show. Every lane gets the result.
template <class Team, class T, class Op>
TESSEL_FUNCTION T warp_total(const Team& team, T value, const Op& op) {
  TESSEL_UNROLL
  for (int distance = 1; distance < team.lanes(); distance *= 2) {
    value = op(value, team.shuffle(value, team.lane() ^ distance));
  }
  return value;
}

template <class T, int Threads>
struct ScanScratch {
  T warp_total[Threads / min_lanes];
};

/// The sum of `value` over the threads of lower rank. Holds one barrier; another must pass before `scratch` is reused.
template <class Team, class T>
TESSEL_FUNCTION T team_exclusive_sum(const Team& team, T value, ScanScratch<T, Team::threads>& scratch) {
  const T inclusive = warp_inclusive_sum(team, value);
  if (team.lane() == team.lanes() - 1) {
    scratch.warp_total[team.warp()] = inclusive;
  }
  team.barrier();  // every warp's total is written before any is read
  T sum = inclusive - value;
  if constexpr (Team::threads > 8 * min_lanes) {  // with many warps, lanes share the reading
    const T earlier = team.lane() < team.warp() ? scratch.warp_total[team.lane()] : 0;
    sum += team.shuffle(warp_inclusive_sum(team, earlier), team.lanes() - 1);
  } else {
    TESSEL_UNROLL
    for (int warp = 0; warp < team.warps() - 1; ++warp) {
      sum += warp < team.warp() ? scratch.warp_total[warp] : 0;
    }
  }
  return sum;
}

}  // namespace tessel::detail
