// The sweep with the transpose of L, in the blocks of transposed_block.hpp. Each item has a list of `sweep.width`.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/banded/gpu/transposed_block.hpp>

namespace tessel::detail::banded {

/// By a group of lanes for each side.
template <class T>
struct GroupLowerTransposed {
  static constexpr int depth = tuning::short_block;
  static constexpr int threads = group_team_threads;
  static constexpr int teams_per_sm = sizeof(T) <= 8 ? 12 : 8;
  using Slots = Terms<T, depth, depth>;
  struct Scratch {
    Slots terms[threads / depth];
  };

  Sweep<T> sweep;
  WaitingUnknown<T>* lists;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (sweep.failed()) {
      return;
    }
    const LaneGroup<depth, Team> group{team};
    const bool live = group.in_launch() < sweep.items();
    const i64 number = live ? group.in_launch() : 0;
    TransposedBlock<T, depth, Team> block{group, sweep.item(number), sweep.width, 0, 0};
    for (block.first = (sweep.a.rows - 1) / depth * depth; block.first >= 0; block.first -= depth) {
      const bool there = live && group.lane() < block.steps();
      block.pivot = there ? block.item.pivots[block.first + group.lane()] : -1;
      take_block(team, block, scratch.terms[group.in_team()], lists + number * sweep.width, live);
    }
  }

 private:
  template <class Team, class Block>
  TESSEL_FUNCTION static void take_block(const Team& team, const Block& block, Slots& terms, WaitingUnknown<T>* list,
                                         bool live) {
    const int lane = block.group.lane();
    const bool steps = live && lane < block.steps();
    T sum = steps ? block.item.b[block.first + lane] : T{};
    int kept = 0;
    for (int done = 0; done < block.waiting(); done += depth) {
      const bool there = live && done + lane < block.waiting();
      WaitingUnknown<T> own = there ? list[done + lane].loaded() : WaitingUnknown<T>{T{}, 0};
      terms.unknowns[lane] = own.value;
      const u32 staying = block.collect(terms, lane, own.row, there ? depth : 0);
      team.sync_lanes();  // the terms are collected before other lanes sum them
      sum = block.minus_waiting(sum, terms, min(+depth, block.waiting() - done));
      block.keep(own, there, staying, list + kept);
      kept += popcount(staying);
      team.sync_lanes();  // and summed before the next are collected
    }
    int row = block.pivot;
    block.collect(terms, lane, row, steps ? lane : 0);
    team.sync_lanes();  // the block's own terms are collected before other lanes sum them
    block.solve(sum, row, terms, 0, steps, list + kept);
    team.sync_lanes();  // the list is complete before the next block reads it
  }
};

/// By a team for each side. Its first warp sums, and its last threads each collect for a waiting unknown.
template <class T>
struct TeamLowerTransposed {
  static constexpr int depth = tuning::panel<T>;
  static constexpr int first_collector = 64;
  static constexpr int collectors = 128;
  static constexpr int threads = first_collector + collectors;
  static constexpr int teams_per_sm = 2;
  struct Scratch {
    Terms<T, depth, collectors + depth> terms;
    int staying[collectors / depth];
  };

  Sweep<T> sweep;
  WaitingUnknown<T>* lists;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (sweep.failed()) {
      return;
    }
    TransposedBlock<T, depth, Team> block{{team}, sweep.item(team.index()), sweep.width, 0, 0};
    const int lane = block.group.lane();
    block.first = (sweep.a.rows - 1) / depth * depth;
    int pivot = lane < block.steps() ? block.item.pivots[block.first + lane] : -1;
    for (; block.first >= 0; block.first -= depth) {
      block.pivot = pivot;
      if (block.first > 0) {
        pivot = block.item.pivots[block.first - depth + lane];
        prefetch_column(block.item.a, block.first - depth + lane, block.group.in_team());
      }
      take_block(team, block, scratch, lists + i64{team.index()} * sweep.width);
    }
  }

 private:
  TESSEL_FUNCTION void prefetch_column(const Matrix<const T>& a, int k, int part) const {
    constexpr int line = per_cache_line<T>;
    for (int i = part * line; a.row_stride == 1 && i < sweep.rows_below(k) + line; i += threads / depth * line) {
      prefetch_line(&a(k + min(i, sweep.rows_below(k)), k));
    }
  }

  template <class Team, class Block>
  TESSEL_FUNCTION static void take_block(const Team& team, const Block& block, Scratch& scratch,
                                         WaitingUnknown<T>* list) {
    const int slot = team.rank() - first_collector;
    const bool steps = team.rank() < block.steps();
    WaitingUnknown<T> own{steps ? block.item.b[block.first + team.rank()] : T{}, block.pivot};
    for (int done = 0, kept = 0; done < max(1, block.waiting()); done += collectors) {
      const int count = min(+collectors, block.waiting() - done);
      const bool there = slot >= 0 && slot < count;
      if (there) {
        own = list[done + slot].loaded();
        scratch.terms.unknowns[slot] = own.value;
      }
      const u32 staying = collect(team, block, scratch, own, there, done == 0);
      team.barrier();  // the terms are collected before they are summed, and the list is read before it is written

      if (slot >= 0) {
        block.keep(own, there, staying, list + kept + staying_before(scratch, slot / depth));
      }
      kept += staying_before(scratch, collectors / depth);
      if (team.warp() == 0) {
        own.value = block.minus_waiting(own.value, scratch.terms, count);
        if (done + collectors >= block.waiting()) {
          block.solve(own.value, own.row, scratch.terms, collectors, steps, list + kept);
        }
      }
      team.barrier();  // the terms are summed before the next are collected, and the list is written before it is read
    }
  }

  /// The first warp collects for the block's own unknowns, once. Returns the group's lanes whose unknowns stay.
  template <class Team, class Block>
  TESSEL_FUNCTION static u32 collect(const Team& team, const Block& block, Scratch& scratch, WaitingUnknown<T>& own,
                                     bool there, bool first_round) {
    const int rank = team.rank();
    const int slot = rank < depth ? collectors + rank : rank - first_collector;
    u32 staying = 0;
    if (rank >= first_collector || (team.warp() == 0 && first_round)) {
      staying = block.collect(scratch.terms, slot, own.row, there ? depth : rank < block.steps() ? rank : 0);
    }
    if (rank >= first_collector && block.group.lane() == 0) {
      scratch.staying[slot / depth] = popcount(staying);
    }
    return staying;
  }

  TESSEL_FUNCTION static int staying_before(const Scratch& scratch, int group) {
    int count = 0;
    TESSEL_UNROLL
    for (int other = 0; other < collectors / depth; ++other) {
      count += other < group ? scratch.staying[other] : 0;
    }
    return count;
  }
};

}  // namespace tessel::detail::banded
