// Finds a row's multipliers in a block of steps. They stay where they were made, so the row is followed back through
// the swaps.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/quick_divisor.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::banded {

template <class T>
struct StepBlock {
  Matrix<const T> l;  // from the block's corner on
  int steps;
  int width;
  /// Lane k has the row, counted from the corner, that step k swaps with; past the last step, k.
  int pivot;

  TESSEL_FUNCTION int rows() const { return steps + min(width, l.rows - steps); }
};

/// A bit for each step from `first` to before `end`, which is at most 32.
TESSEL_FUNCTION u32 steps_between(int first, int end) {
  return end > max(first, 0) ? ~0U >> (32 - end) & ~0U << max(first, 0) : 0;
}

/// Takes the steps below `end`, last first, and returns where the row was before them. All lanes of the warp call this.
///
/// A step that the row has no part in loads the block's corner, since nvcc would wait for a load that has a condition.
/// Addresses are stepped in bytes: working out each from two strides takes three times the instructions.
template <bool Swaps, class Group, class T, int Depth>
TESSEL_FUNCTION int follow_row(const Group& group, const StepBlock<T>& block, int row, int end,
                               T (&multipliers)[Depth]) {
  const auto* const corner = reinterpret_cast<const char*>(block.l.data);
  const i64 down = block.l.row_stride * i64{sizeof(T)};
  const i64 across = block.l.col_stride * i64{sizeof(T)};
  i64 entry = row * down + Depth * across;
  i64 diagonal = Depth * (down + across);
  TESSEL_UNROLL
  for (int k = Depth - 1; k >= 0; --k) {
    entry -= across;
    multipliers[k] = *reinterpret_cast<const T*>(corner + (all_hold(k < end, row - block.width <= k) ? entry : 0));
    if constexpr (Swaps) {
      diagonal -= down + across;
      const bool swapped = all_hold(group.shuffle(block.pivot, k) == row, k < end);
      row = swapped ? k : row;
      entry = swapped ? diagonal : entry;
    }
  }
  return row;
}

/// Four neighbouring lanes transpose each run of four entries.
template <class Team, class T, int Depth>
TESSEL_FUNCTION void transpose_in_quads(const Team& team, T (&entries)[Depth]) {
  TESSEL_UNROLL
  for (int bit = 1; bit < 4; bit *= 2) {
    const bool second = (team.lane() & bit) != 0;
    TESSEL_UNROLL
    for (int k = 0; k < Depth; ++k) {
      if ((k & bit) == 0) {
        const T taken = team.shuffle(second ? T(entries[k]) : T(entries[k + bit]), team.lane() ^ bit);
        entries[k] = second ? T(taken) : T(entries[k]);
        entries[k + bit] = second ? T(entries[k + bit]) : T(taken);
      }
    }
  }
}

/// follow_row with no swaps, where rows are contiguous and neighbouring lanes have neighbouring ones, or else -1. A
/// load costs a cycle for each line that it touches, so four lanes load each of their rows together, and then
/// transpose.
template <class Team, class T, int Depth>
TESSEL_FUNCTION void load_rows_in_quads(const Team& team, const StepBlock<T>& block, int row, T (&multipliers)[Depth]) {
  const int own = team.lane() % 4;
  const int top = team.shuffle(row, team.lane() - own);
  TESSEL_UNROLL
  for (int r = 0; r < 4; ++r) {
    const int end = top >= 0 && top + r < block.rows() ? min(block.steps, top + r) : 0;
    const u32 steps = steps_between(top + r - block.width, end) >> own;
    i64 entry = (top + r) * block.l.row_stride + own * block.l.col_stride;
    TESSEL_UNROLL
    for (int k = 0; k < Depth; k += 4, entry += 4 * block.l.col_stride) {
      multipliers[k + r] = block.l.data[(steps >> k & 1) != 0 ? entry : 0];
    }
  }
  transpose_in_quads(team, multipliers);
}

/// A step that is not among them must leave c as it is: a product with zero could change a zero's sign, or give NaN.
template <class T>
TESSEL_FUNCTION T minus_product_among(u32 steps, int k, const T& c, const T& l, const T& u) {
  const T less = minus_product(c, l, u);
  return (steps >> k & 1) != 0 ? T(less) : T(c);
}

}  // namespace tessel::detail::banded
