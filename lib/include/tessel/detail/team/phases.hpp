// Lets one launch do the work of several: its teams take the shares of one phase after another, and a share starts only
// when all of the earlier phases are done. Shares come from a ticket, so a team waits only for teams that have started.
//
// On an H100 a phase costs 1.6 microseconds, and a launch 4.5.
#pragma once

#include <tessel/detail/backend/atomics.hpp>

namespace tessel::detail {

/// In global memory, and zeros at the start.
struct PhaseCounters {
  u32 claimed;
  u32 finished;
};

/// Each phase has a share for each team of the launch.
struct PhaseShare {
  int phase;
  int index;
};

/// Waits for the next share, after which the writes of all earlier phases are visible. `ticket` is in scratch.
template <class Team>
TESSEL_FUNCTION PhaseShare claim_share(const Team& team, PhaseCounters* counters, u32& ticket) {
  const auto shares = static_cast<u32>(team.count());
  if (team.rank() == 0) {
    const u32 own = add_relaxed(&counters->claimed, 1U);
    if (own >= shares) {
      while (load_relaxed(&counters->finished) < own / shares * shares) {
        team.pause();
      }
      device_fence();
    }
    ticket = own;
  }
  team.barrier();  // all see the ticket, and the earlier phases
  return {static_cast<int>(ticket / shares), static_cast<int>(ticket % shares)};
}

/// A team that is alone may go through the phases without claiming them. It then has no counters.
template <class Team>
TESSEL_FUNCTION void finish_share(const Team& team, PhaseCounters* counters) {
  team.barrier();  // the team has written before it says so, and has read the ticket
  if (team.rank() == 0 && counters != nullptr) {
    device_fence();
    add_relaxed(&counters->finished, 1U);
  }
}

}  // namespace tessel::detail
