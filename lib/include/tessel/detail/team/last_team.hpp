// Lets the last team of a launch to finish take a further step, which saves a launch.
#pragma once

#include <tessel/detail/backend/atomics.hpp>

namespace tessel::detail {

/// Whether all other teams have called this, in which case their earlier writes are visible. `finished` starts as zero,
/// and `answer` is in scratch.
template <class Team>
TESSEL_FUNCTION bool is_last_team(const Team& team, u64* finished, bool& answer) {
  team.barrier();  // the team has written before it says so
  if (team.rank() == 0) {
    device_fence();
    answer = add_relaxed(finished, u64{1}) + 1 == static_cast<u64>(team.count());
    device_fence();
  }
  team.barrier();  // all see the answer
  return answer;
}

}  // namespace tessel::detail
