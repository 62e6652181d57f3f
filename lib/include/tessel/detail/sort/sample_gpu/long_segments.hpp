// All levels of the sample sort and its finish, as the phases of one launch. Most segmented sorts have no long segment,
// which the host cannot know, and would spend more time on those launches than on sorting.
#pragma once

#include <tessel/detail/sort/sample_gpu/scatter.hpp>
#include <tessel/detail/team/phases.hpp>

namespace tessel::detail::sort {

template <class Order, class Value>
struct SortLongSegments {
  using Choose = ChooseSplitters<Order, Value>;
  using Count = CountBuckets<Order, Value>;
  using Scan = ScanBuckets<Order, Value>;
  using Scatter = ScatterToBuckets<Order, Value>;
  using Finish = SortRanges<Order, Value>;
  static constexpr int threads = Finish::threads;
  static constexpr int teams_per_sm = Scatter::teams_per_sm;
  static constexpr int steps_per_level = 4;

  struct Scratch {
    union {
      typename Choose::Scratch choose;
      typename Count::Scratch count;
      typename Scan::Scratch scan;
      typename Scatter::Scratch scatter;
      typename Finish::Scratch finish;
    };
    u32 ticket;
  };

  SplitLevel<Order, Value> state;
  PhaseCounters* phases;

  /// The finish has a share for each team, so a team may leave after one.
  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    PhaseShare share{0, team.index()};
    while (splits(0) && splits((share = claim_share(team, phases, scratch.ticket)).phase / steps_per_level)) {
      take_step(TeamAt<Team>(team, share.index), scratch, share.phase);
      finish_share(team, phases);
    }
    Finish{state.order, state.buffers, state.work_list.ranges, state.work_list.range_count, 0}(
        TeamAt<Team>(team, share.index), scratch.finish);
  }

 private:
  TESSEL_FUNCTION bool splits(int level) const {
    return level < state.work_list.levels && state.work_list.counts[level].parents > 0;
  }

  template <class Team>
  TESSEL_FUNCTION void take_step(const Team& team, Scratch& scratch, int phase) const {
    SplitLevel<Order, Value> own = state;
    own.level = phase / steps_per_level;
    switch (phase % steps_per_level) {
      case 0:
        return Choose{own}(team, scratch.choose);
      case 1:
        return Count{own}(team, scratch.count);
      case 2:
        return Scan{own}(team, scratch.scan);
      default:
        return Scatter{own}(team, scratch.scatter);
    }
  }
};

}  // namespace tessel::detail::sort
