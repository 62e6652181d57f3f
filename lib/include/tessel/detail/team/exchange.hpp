// An exchange of words between the resident teams of one launch, through global memory. Each word is tagged with its
// round, so it needs no flag and no fence, and arrives in one trip to memory. The memory must start as zeros, and
// rounds start at 1.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>

namespace tessel::detail {

TESSEL_FUNCTION void publish(u64* slot, u32 round, u32 word) { store_relaxed(slot, u64{round} << 32 | word); }

/// Whether `Count` slots, `stride` apart, have arrived.
template <int Count>
TESSEL_FUNCTION bool try_receive(const u64* slots, u32 round, u32 (&words)[Count], int stride = 1) {
  bool arrived = true;
  TESSEL_UNROLL
  for (int i = 0; i < Count; ++i) {
    const u64 slot = load_relaxed(slots + i * stride);
    words[i] = static_cast<u32>(slot);
    arrived = arrived && slot >> 32 == round;
  }
  return arrived;
}

/// Waits for slots in a row. Their sender must be resident. A `patient` thread polls less often.
template <int Count, class Team>
TESSEL_FUNCTION void receive(const Team& team, const u64* slots, u32 round, u32 (&words)[Count], bool patient = false) {
  for (; !try_receive(slots, round, words); team.pause()) {
    if (patient) {
      doze();
    }
  }
}

/// A barrier among resident teams, which counts in a word that starts as zero.
struct Meeting {
  u64* arrivals;
  u32 teams;
  u32 expected = 0;

  template <class Team>
  TESSEL_FUNCTION void attend(const Team& team) {
    expected += teams;
    team.barrier();  // the whole team is here before it is counted
    if (team.rank() == 0) {
      Kokkos::memory_fence();
      add_relaxed(arrivals, u64{1});
      while (load_relaxed(arrivals) < expected) {
        team.pause();
      }
      Kokkos::memory_fence();
    }
    team.barrier();  // all teams are here before any thread goes on
  }
};

}  // namespace tessel::detail
