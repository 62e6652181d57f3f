// A block of steps of the sweep with the transpose of L.
//
// An unknown takes its terms in the order in which they became final, as in the dense solve, but row swaps scatter them
// over a column of multipliers. So the unknowns that are within the band wait in a list, the oldest first. A thread
// follows one of them through the block's swaps and collects its multipliers. Then a lane sums for each step.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/banded/gpu/follow_row.hpp>
#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/sweep.hpp>

namespace tessel::detail::banded {

template <class T>
struct WaitingUnknown {
  T value;
  int row;

  /// An assignment would read the padding too, which no one has written, and which a sanitizer reports.
  TESSEL_FUNCTION WaitingUnknown loaded() const { return {value, row}; }
};

/// Each slot is of one unknown.
template <class T, int Depth, int Slots>
struct Terms {
  T multipliers[Slots][Depth + 1];
  T unknowns[Slots];
  u32 steps[Slots];  // that it takes part in
};

/// Lane k of each group has step k. All lanes of a warp call its functions.
template <class T, int Depth, class Team>
struct TransposedBlock {
  LaneGroup<Depth, Team> group;
  SweepItem<T> item;
  int width;
  int first;
  int pivot;

  TESSEL_FUNCTION int steps() const { return min(Depth, item.a.rows - first); }
  /// How long the list is when the block begins.
  TESSEL_FUNCTION int waiting() const { return min(width, item.a.rows - first - steps()); }

  /// Follows a row back through the steps below `end`, until it leaves the band. Returns `staying`.
  template <class Slots>
  TESSEL_FUNCTION u32 collect(Slots& terms, int slot, int& row, int end) const {
    T multipliers[Depth];
    const StepBlock<T> block{item.a.block(first, first, 0, 0), steps(), width, pivot - first};
    row = first + follow_row<true>(group, block, row - first, end, multipliers);
    const u32 stay = staying(row, end > 0);
    if (slot >= 0) {
      TESSEL_UNROLL
      for (int k = 0; k < Depth; ++k) {
        terms.multipliers[slot][k] = multipliers[k];
      }
      terms.steps[slot] = steps_between(row - first - width, end);
    }
    return stay;
  }

  template <class Slots>
  TESSEL_FUNCTION T minus_waiting(T sum, const Slots& terms, int count) const {
    const int k = group.lane();
    TESSEL_UNROLL_BY(Depth == 32 ? 16 : 8)
    for (int slot = 0; slot < count; ++slot) {
      sum = minus_product_among(terms.steps[slot], k, sum, terms.multipliers[slot][k], terms.unknowns[slot]);
    }
    return sum;
  }

  /// Solves for the block's own unknowns, whose slots start at `top`. They are kept by age, so the last first.
  template <class Slots>
  TESSEL_FUNCTION void solve(T sum, int row, const Slots& terms, int top, bool there, WaitingUnknown<T>* list) const {
    const int k = group.lane();
    TESSEL_UNROLL
    for (int i = Depth - 1; i > 0; --i) {
      sum = minus_product_among(terms.steps[top + i], k, sum, terms.multipliers[top + i][k], group.shuffle(sum, i));
    }
    const WaitingUnknown<T> own{group.shuffle(sum, steps() - 1 - k), group.shuffle(row, steps() - 1 - k)};
    keep(own, there, staying(own.row, there), list);
  }

  /// The lanes of the group that have an unknown, in a row that an earlier block reaches.
  TESSEL_FUNCTION u32 staying(int row, bool there) const {
    return group.ballot(there && first > 0 && row - first < width);
  }

  /// Puts those unknowns on the list, and the others in b.
  TESSEL_FUNCTION void keep(const WaitingUnknown<T>& own, bool there, u32 stay, WaitingUnknown<T>* list) const {
    if ((stay >> group.lane() & 1) != 0) {
      list[popcount(stay & ((1U << group.lane()) - 1))] = own;
    } else if (there) {
      item.b[own.row] = own.value;
    }
  }
};

}  // namespace tessel::detail::banded
