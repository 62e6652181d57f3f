// An exchange of words between the resident teams of one launch, through global memory. Each word is tagged with its
// round, so it needs no flag and no fence, and arrives in one trip to memory. The memory must start as zeros, and
// rounds start at 1.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>

namespace tessel::detail {

TESSEL_FUNCTION void publish(u64* slot, u32 round, u32 word) { store_relaxed(slot, u64{round} << 32 | word); }

/// Waits for `Count` slots in a row. Their sender must be resident. A `patient` thread polls less often.
template <int Count, class Team>
TESSEL_FUNCTION void receive(const Team& team, const u64* slots, u32 round, u32 (&words)[Count], bool patient = false) {
  for (;; team.pause()) {
    bool arrived = true;
    TESSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      const u64 slot = load_relaxed(slots + i);
      words[i] = static_cast<u32>(slot);
      arrived = arrived && slot >> 32 == round;
    }
    if (arrived) {
      return;
    }
    if (patient) {
      doze();
    }
  }
}

}  // namespace tessel::detail
