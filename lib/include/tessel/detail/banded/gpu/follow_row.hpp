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

/// A bit for each step from `first` to before `end`, which is at most 32.
TESSEL_FUNCTION u32 steps_between(int first, int end) {
  return end > max(first, 0) ? ~0U >> (32 - end) & ~0U << max(first, 0) : 0;
}

/// A step that is not among them must leave c as it is: a product with zero could change a zero's sign, or give NaN.
template <class T>
TESSEL_FUNCTION T minus_product_among(u32 steps, int k, const T& c, const T& l, const T& u) {
  const T less = minus_product(c, l, u);
  return (steps >> k & 1) != 0 ? T(less) : T(c);
}

}  // namespace tessel::detail::banded
