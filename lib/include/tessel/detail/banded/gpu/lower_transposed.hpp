// The sweep with the transpose of L, of any width, by a group of lanes for each side.
//
// An unknown takes its terms in the order in which they became final, as in the dense solve, but row swaps scatter them
// over a column of multipliers. So the unknowns that are within the band wait in a list, the oldest first. For a block
// of steps, a lane first follows one of them through the swaps and collects its multipliers, and then sums for one
// step.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/sweep.hpp>

namespace tessel::detail::banded {

template <class T>
struct WaitingUnknown {
  T value;
  int row;
};

template <class T, int Depth>
struct LowerTransposed {
  static constexpr int depth = Depth;
  static constexpr int threads = group_team_threads;
  static constexpr int teams_per_sm = Depth * sizeof(T) <= 64 ? 12 : 8;

  struct Terms {
    T multipliers[depth][depth + 1];  // for each unknown and step
    T unknowns[depth];
    int first_steps[depth];
  };
  struct Scratch {
    Terms terms[threads / depth];
  };

  Sweep<T> sweep;
  WaitingUnknown<T>* lists;  // `sweep.width` for each item

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (sweep.failed()) {
      return;
    }
    const LaneGroup<depth, Team> group{team};
    const bool live = group.in_launch() < sweep.items();
    const i64 number = live ? group.in_launch() : 0;
    Block<Team> block{
        group, scratch.terms[group.in_team()], sweep.item(number), lists + number * sweep.width, sweep.width, live};
    for (int first = (sweep.a.rows - 1) / depth * depth; first >= 0; first -= depth) {
      block.begin(first);
      const int waiting = min(sweep.width, sweep.a.rows - first - block.steps);
      for (int done = 0; done < waiting; done += depth) {
        block.take_waiting(done, min(+depth, waiting - done));
      }
      block.solve();
    }
  }

 private:
  template <class Team>
  struct Block {
    LaneGroup<depth, Team> group;
    Terms& terms;
    SweepItem<T> item;
    WaitingUnknown<T>* list;
    int width;
    bool live;
    int first = 0;
    int steps = 0;
    int kept = 0;
    /// These two are of the lane's step.
    int pivot = 0;
    T sum = {};

    TESSEL_FUNCTION void begin(int first_step) {
      first = first_step;
      steps = min(+depth, item.a.rows - first);
      kept = 0;
      const int k = first + group.lane();
      const bool there = live && group.lane() < steps;
      pivot = there ? item.pivots[k] : k;
      sum = there ? item.b[k] : T{};
      if (depth > tuning::short_block && live && first > 0 && item.a.row_stride == 1) {
        const int rows = min(width, item.a.rows - 1 - (k - depth));
        for (int i = 0; i < rows; i += per_cache_line<T> / 2) {
          prefetch_line(&item.a(k - depth + rows - i, k - depth));
        }
      }
    }

    TESSEL_FUNCTION void take_waiting(int from, int count) {
      const Team& team = group.team;
      const bool there = live && group.lane() < count;
      WaitingUnknown<T> own = there ? list[from + group.lane()] : WaitingUnknown<T>{T{}, 0};
      terms.unknowns[group.lane()] = own.value;
      collect(own.row, there ? steps : 0);
      TESSEL_UNROLL_BY(8)
      for (int i = 0; i < count; ++i) {
        subtract(i, terms.unknowns[i], true);
      }
      keep(own, there);
      team.sync_lanes();  // the terms are used before the next are collected
    }

    TESSEL_FUNCTION void solve() {
      const Team& team = group.team;
      const bool there = live && group.lane() < steps;
      int row = pivot;
      collect(row, there ? group.lane() : 0);
      TESSEL_UNROLL
      for (int i = depth - 1; i > 0; --i) {
        subtract(i, group.shuffle(sum, i), group.lane() < i && i < steps);
      }
      const int older = depth - 1 - group.lane();
      keep({group.shuffle(sum, older), group.shuffle(row, older)}, live && older < steps);
      team.sync_lanes();  // the list is complete before the next block reads it
    }

    /// Follows a row back through the block's steps below `end`, until it leaves the band.
    TESSEL_FUNCTION void collect(int& row, int end) const {
      const Team& team = group.team;
      T multipliers[depth];
      int first_step = end;
      TESSEL_UNROLL
      for (int k = depth - 1; k >= 0; --k) {
        const bool takes_part = k < end && row - first - k <= width;
        multipliers[k] = takes_part ? item.a(row, first + k) : T{};
        first_step = takes_part ? k : first_step;
        row = group.shuffle(pivot, k) == row && takes_part ? first + k : row;
      }
      TESSEL_UNROLL
      for (int k = 0; k < depth; ++k) {
        terms.multipliers[group.lane()][k] = multipliers[k];
      }
      terms.first_steps[group.lane()] = first_step;
      team.sync_lanes();  // the terms are collected before other lanes sum them
    }

    TESSEL_FUNCTION void subtract(int i, const T& unknown, bool wanted) {
      const T less = minus_product(sum, terms.multipliers[i][group.lane()], unknown);
      sum = wanted && group.lane() >= terms.first_steps[i] ? less : sum;
    }

    /// Puts an unknown back on the list, or in its row of b if no earlier step reaches that.
    TESSEL_FUNCTION void keep(const WaitingUnknown<T>& own, bool there) {
      const bool stays = there && first > 0 && own.row - first < width;
      const u32 staying = group.ballot(stays);
      if (stays) {
        list[kept + popcount(staying & ((1U << group.lane()) - 1))] = own;
      } else if (there) {
        item.b[own.row] = own.value;
      }
      kept += popcount(staying);
    }
  };
};

}  // namespace tessel::detail::banded
