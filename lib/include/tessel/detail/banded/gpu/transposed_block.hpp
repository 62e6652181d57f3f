// A block of steps of the sweep with the transpose of L.
//
// An unknown takes its terms in the order in which they became final, as in the dense solve, but row swaps scatter them
// over a column of multipliers. So the unknowns that are within the band wait in a list, the oldest first. A thread
// follows one of them through the block's swaps and collects its multipliers. Then a lane sums for each step.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/sweep.hpp>

namespace tessel::detail::banded {

template <class T>
struct WaitingUnknown {
  T value;
  int row;
};

/// Each slot is of one unknown.
template <class T, int Depth, int Slots>
struct Terms {
  T multipliers[Slots][Depth + 1];
  T unknowns[Slots];
  int first_steps[Slots];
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

  /// Follows a row back through the steps below `end`, until it leaves the band. Returns where it is then.
  template <class Slots>
  TESSEL_FUNCTION int collect(Slots& terms, int slot, int row, int end) const {
    T multipliers[Depth];
    int first_step = end;
    TESSEL_UNROLL
    for (int k = Depth - 1; k >= 0; --k) {
      const bool takes_part = k < end && row - first - k <= width;
      multipliers[k] = takes_part ? item.a(row, first + k) : T{};
      first_step = takes_part ? k : first_step;
      row = group.shuffle(pivot, k) == row && takes_part ? first + k : row;
    }
    if (slot >= 0) {
      TESSEL_UNROLL
      for (int k = 0; k < Depth; ++k) {
        terms.multipliers[slot][k] = multipliers[k];
      }
      terms.first_steps[slot] = first_step;
    }
    return row;
  }

  template <class Slots>
  TESSEL_FUNCTION T minus_waiting(T sum, const Slots& terms, int count) const {
    TESSEL_UNROLL_BY(8)
    for (int slot = 0; slot < count; ++slot) {
      const T less = minus_product(sum, terms.multipliers[slot][group.lane()], terms.unknowns[slot]);
      sum = group.lane() >= terms.first_steps[slot] ? T(less) : T(sum);
    }
    return sum;
  }

  /// Solves for the block's own unknowns, whose slots start at `top`. Returns them by age, so from the last step back.
  template <class Slots>
  TESSEL_FUNCTION WaitingUnknown<T> solve(T sum, int row, const Slots& terms, int top) const {
    const int k = group.lane();
    TESSEL_UNROLL
    for (int i = Depth - 1; i > 0; --i) {
      const T less = minus_product(sum, terms.multipliers[top + i][k], group.shuffle(sum, i));
      sum = k < i && i < steps() && k >= terms.first_steps[top + i] ? T(less) : T(sum);
    }
    return {group.shuffle(sum, steps() - 1 - k), group.shuffle(row, steps() - 1 - k)};
  }

  /// Whether an earlier block reaches this row.
  TESSEL_FUNCTION bool stays(int row) const { return first > 0 && row - first < width; }

  /// Puts a group's unknowns that stay on the list, and the others in b. Returns how many stay.
  TESSEL_FUNCTION int keep(const WaitingUnknown<T>& own, bool there, WaitingUnknown<T>* list) const {
    const u32 staying = group.ballot(there && stays(own.row));
    if (there && stays(own.row)) {
      list[popcount(staying & ((1U << group.lane()) - 1))] = own;
    } else if (there) {
      item.b[own.row] = own.value;
    }
    return popcount(staying);
  }
};

}  // namespace tessel::detail::banded
