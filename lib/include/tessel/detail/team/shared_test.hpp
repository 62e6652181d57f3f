// The teams of a kernel test its input together before any of them writes, which saves a launch. They take shares from
// a ticket, so a team waits only for teams that have started. It needs no Kokkos.
#pragma once

#include <tessel/detail/backend/atomics.hpp>

namespace tessel::detail {

struct SharedTest {
  /// Bits of a finding. What a remark says is up to the kernel.
  static constexpr u32 fault = 1;
  static constexpr u32 remark = 2;
  /// A longer test is better off in a kernel of its own.
  static constexpr i64 most_items = i64{1} << 19;

  /// Those of Workspace::with_fresh_flag. The flag gets the findings, and above them counts the shares.
  int* flag = nullptr;
  int* stale_flag = nullptr;

  /// Gives every thread all findings in [0, n). find(begin, end) returns those in the calling thread's part of a range.
  /// `seen` is in scratch.
  template <class Team, class Find>
  TESSEL_FUNCTION u32 findings(const Team& team, int n, u32& seen, const Find& find) const {
    const int shares = min(min(team.count(), +most_shares), (n + least_share - 1) / least_share);
    const int each = (n + shares - 1) / shares;
    auto* const word = reinterpret_cast<u32*>(flag);
    if (team.launch_rank() == 0) {
      *stale_flag = 0;
    }
    TESSEL_UNROLL_BY(1)
    for (u32 news = claimed;; news = claimed + finished) {
      if (team.rank() == 0) {
        seen = next_share(team, word, news, static_cast<u32>(shares));
      }
      team.barrier();  // all have the ticket
      const auto share = static_cast<int>(seen / claimed);
      if (share >= shares) {
        return seen % finished;
      }
      if (const u32 found = find(share * each, min(n, (share + 1) * each)); found != 0) {
        if ((found & ~load_relaxed(word)) != 0) {
          or_relaxed(word, found);
        }
        device_fence();
      }
      team.barrier();  // the findings are stored before the share counts as finished, and the ticket is read
    }
  }

 private:
  static constexpr int least_share = 2048;
  static constexpr int most_shares = 256;
  static constexpr u32 finished = 4;
  static constexpr u32 claimed = 2 * most_shares * finished;

  /// The word as it was before the claim. With no share left, as it is when all are finished.
  template <class Team>
  TESSEL_FUNCTION static u32 next_share(const Team& team, u32* word, u32 news, u32 shares) {
    u32 state = add_relaxed(word, news) + news - claimed;
    while (state / claimed >= shares && state % claimed / finished < shares) {
      team.pause();
      state = load_relaxed(word);
    }
    return state;
  }
};

}  // namespace tessel::detail
