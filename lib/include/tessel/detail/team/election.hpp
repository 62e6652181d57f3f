// Tells each thread whether its candidate wins an argmax. The leading bits of the magnitudes nearly always decide that,
// in one reduction. Only after a tie are the whole candidates made and compared.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/team/argmax.hpp>

namespace tessel::detail {

/// One thread's entry. There is exactly one winner, even if none takes part. `Whole` makes a Candidate whose index is
/// below 2^31.
template <class Whole>
struct Ballot {
  bool takes_part;
  u32 leading;  // the first 32 bits of the magnitude, of which the very first is clear
  u32 rank;
  Whole whole;

  TESSEL_FUNCTION u32 key() const { return (takes_part ? leading | 1U << 31 : 2 * rank) & ~1U; }
  TESSEL_FUNCTION auto candidate() const { return takes_part ? whole() : decltype(whole()){0, rank | 1U << 31}; }
};

/// Among the lanes that GpuTeam::reduce_max takes. All lanes of the warp call it.
template <int Group, class Team, class Whole>
TESSEL_FUNCTION bool wins_among_lanes(const Team& team, const Ballot<Whole>& own) {
  const bool leads = team.template reduce_max<Group>(own.key()) == own.key();
  if (popcount(team.ballot(leads)) == max(1, team.lanes() / Group)) {
    return leads;
  }
  return warp_argmax<Group>(team, own.candidate()).index == own.candidate().index;
}

template <class Magnitude, int Threads>
struct TeamElection {
  u32 keys[Threads / min_lanes];  // odd if two lanes have it
  TeamArgmax<Magnitude, Threads> run_off;

  /// Another barrier must pass before the next call.
  template <class Team, class Whole>
  TESSEL_FUNCTION bool wins(const Team& team, const Ballot<Whole>& own) {
    const u32 of_warp = team.template reduce_max<64>(own.key());
    const bool shared = popcount(team.ballot(own.key() == of_warp)) > 1;
    if (team.lane() == 0) {
      keys[team.warp()] = of_warp | (shared ? 1 : 0);
    }
    team.barrier();  // every warp's key is written before they are compared
    const u32 other = keys[static_cast<u32>(team.lane()) % team.warps()];
    const u32 best = team.template reduce_max<64>(other);
    if (popcount(team.ballot(other == best)) == team.lanes() / team.warps() && best % 2 == 0) {
      return own.key() == best;
    }
    return run_off.find(team, own.candidate()).index == own.candidate().index;
  }
};

}  // namespace tessel::detail
