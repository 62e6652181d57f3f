// The teams of a kernel test its input together before any of them writes, which saves a launch. The first teams have a
// share each. One that waits too long for them, since they may not have started, tests all the input itself. It needs
// no Kokkos.
#pragma once

#include <tessel/detail/backend/atomics.hpp>

namespace tessel::detail {

struct SharedTest {
  /// Bits of a finding. What a remark says is up to the kernel.
  static constexpr u32 fault = 1;
  static constexpr u32 remark = 2;
  /// A longer test is better off in a kernel of its own.
  static constexpr i64 most_items = i64{1} << 19;
  /// At least so many teams of the kernel must fit an SM.
  static constexpr int shares_per_sm = 2;

  /// Those of Workspace::with_fresh_flag. The flag gets the findings, and above them counts the finished shares.
  int* flag = nullptr;
  int* stale_flag = nullptr;
  int most_shares = 1;

  /// Gives every thread all findings in [0, n). find(begin, end) returns those in the calling thread's part of a range.
  /// `seen` is in scratch.
  template <class Team, class Find>
  TESSEL_FUNCTION u32 findings(const Team& team, int n, u32& seen, const Find& find) const {
    const int shares = min(min(team.count(), most_shares), (n + least_share - 1) / least_share);
    const int each = (n + shares - 1) / shares;
    const u32 complete = shares * finished;
    auto* const word = reinterpret_cast<u32*>(flag);
    if (team.launch_rank() == 0) {
      *stale_flag = 0;
    }
    if (team.index() < shares) {
      if (const u32 found = find(team.index() * each, min(n, (team.index() + 1) * each)); found != 0) {
        if ((found & ~load_relaxed(word)) != 0) {
          or_relaxed(word, found);
        }
        device_fence();
      }
      team.barrier();  // the findings are stored before the share counts as finished
    }
    if (team.rank() == 0) {
      u32 state = team.index() < shares ? add_relaxed(word, finished) + finished : load_relaxed(word);
      TESSEL_UNROLL_BY(1)
      for (int polls = 0; state < complete && polls < most_polls; ++polls) {
        team.pause();
        state = load_relaxed(word);
      }
      seen = state;
    }
    team.barrier();  // all know how many shares are finished
    if (load_relaxed(&seen) < complete) {
      or_relaxed(&seen, find(0, n));
      team.barrier();  // all have the findings of all threads
    }
    return seen % finished;
  }

 private:
  static constexpr int least_share = 2048;
  /// They take about as long as one team needs for `most_items`.
  static constexpr int most_polls = 256;
  static constexpr u32 finished = 4;
};

}  // namespace tessel::detail
