// A thread's part in applying a block of steps to a few columns: the row swaps, the TRSM and the GEMM in one. That is
// the update of a wide band's blocked LU, and a block of its solve.
//
// A thread takes the row that ends in its position. A row takes part only once the band has reached it, and a column
// once a pivot's row has.
#pragma once

#include <tessel/detail/banded/gpu/follow_row.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

/// A block's top rows, before its swaps and after its TRSM.
template <class T, int Depth, int Cols>
struct TopRows {
  alignas(16) T solved[Depth][Cols];
  T given[Depth][Cols];
};

/// With `Lower`, the diagonal is implied, and there are pivots.
template <class T, int Depth, bool Lower>
class BlockRow {
 public:
  /// All lanes of the warp call this. One that has no row passes -1.
  template <class Team>
  TESSEL_FUNCTION void trace(const Team& team, const StepBlock<T>& block, int position) {
    position_ = position;
    const int end = min(block.steps, position);
    diagonal_ = !Lower && position >= 0 && position < block.steps ? block.l(position, position) : T(1);
    const int swapped = Lower ? team.shuffle(block.pivot, position & (Depth - 1)) : position;
    const int row = position >= 0 && position < block.steps ? swapped : position;
    if (Lower || block.l.column_major()) {
      source_ = follow_row<Lower>(team, block, row, end, multipliers_);
    } else {
      source_ = row;
      load_rows_in_quads(team, block, row, multipliers_);
    }
    steps_ = steps_between(source_ - block.width, end);
  }

  TESSEL_FUNCTION int position() const { return position_; }
  /// Where the row was before the block's swaps.
  TESSEL_FUNCTION int source() const { return source_; }

  /// For a group of lanes that have the top rows of a column, which these `steps` change.
  template <class Group>
  TESSEL_FUNCTION T solve(const Group& group, T x, u32 steps) const {
    if constexpr (Lower) {
      return eliminate(group, x, steps, [](const T& side, int /*k*/) { return side; });
    } else {
      // A test in each step would double its time, so the predicted quotients are tested afterwards.
      const Pivot<T> diagonal(diagonal_);
      const Prediction<T> quick = diagonal.predict(
          eliminate(group, x, steps, [&](const T& side, int /*k*/) { return diagonal.predict(side).value; }));
      if (group.ballot(position_ >= 0 && !quick.proved) == 0) {
        return quick.value;
      }
      return diagonal.unknown(
          eliminate(group, x, steps, [&](const T& side, int k) { return diagonal.unknown(side, position_ == k); }));
    }
  }

  /// For a row below those. `entries` are what its position held.
  template <int Cols>
  TESSEL_FUNCTION void update(const TopRows<T, Depth, Cols>& top, const u32 (&steps)[Cols], T (&entries)[Cols]) const {
    TESSEL_UNROLL
    for (int j = 0; j < Cols && source_ != position_; ++j) {
      entries[j] = top.given[source_][j];
    }
    TESSEL_UNROLL
    for (int k = 0; k < Depth; ++k) {
      TESSEL_UNROLL
      for (int j = 0; j < Cols; ++j) {
        entries[j] = minus_product_among(steps_ & steps[j], k, entries[j], multipliers_[k], top.solved[k][j]);
        compute_now(entries[j]);
      }
    }
  }

 private:
  /// Returns what the row's unknown is made from.
  template <class Group, class Unknown>
  TESSEL_FUNCTION T eliminate(const Group& group, T x, u32 steps, const Unknown& unknown_from) const {
    TESSEL_UNROLL
    for (int k = 0; k < Depth; ++k) {
      x = minus_product_among(steps_ & steps, k, x, multipliers_[k], group.shuffle(unknown_from(x, k), k));
    }
    return x;
  }

  int position_ = -1;
  int source_ = -1;
  u32 steps_ = 0;
  T diagonal_ = {};
  T multipliers_[Depth] = {};
};

}  // namespace tessel::detail::banded
