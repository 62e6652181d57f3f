// A thread's part in applying a block of steps to a few columns: the row swaps, the TRSM and the GEMM in one. That is
// the update of a wide band's blocked LU, and a block of its solve.
//
// A thread takes the row that ends in its position. Multipliers stay where they were made, so it follows that row back
// through the swaps to collect them. A row takes part only once the band has reached it, and a column once a pivot's
// row has: a product with zero could change a zero's sign, or give NaN.
#pragma once

#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/lu/job.hpp>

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

/// A block's top rows, before its swaps and after its TRSM.
template <class T, int Cols>
struct TopRows {
  alignas(16) T solved[tuning::panel<T>][Cols];
  T given[tuning::panel<T>][Cols];
};

/// With `Lower`, the diagonal is implied, and there are pivots.
template <class T, bool Lower>
class BlockRow {
 public:
  static constexpr int depth = tuning::panel<T>;

  /// All lanes of the warp call this. One that has no row passes -1.
  template <class Team>
  TESSEL_FUNCTION void trace(const Team& team, const StepBlock<T>& block, int position) {
    position_ = position;
    steps_ = min(block.steps, position);
    diagonal_ = !Lower && position >= 0 && position < block.steps ? block.l(position, position) : T(1);
    const int swapped = Lower ? team.shuffle(block.pivot, position & (depth - 1)) : position;
    int row = position >= 0 && position < block.steps ? swapped : position;
    block_steps_ = block.steps;
    each_step<true>([&](int k) {
      multipliers_[k] = k < steps_ && row - k <= block.width ? block.l(row, k) : T{};
      if constexpr (Lower) {
        row = team.shuffle(block.pivot, k) == row && k < steps_ ? k : row;
      }
    });
    source_ = row;
    first_step_ = row - block.width;
  }

  TESSEL_FUNCTION int position() const { return position_; }
  /// Where the row was before the block's swaps.
  TESSEL_FUNCTION int source() const { return source_; }

  /// For a group of lanes that have the top rows of a column, which the steps from `first_step` on change.
  template <class Group>
  TESSEL_FUNCTION T solve(const Group& group, T x, int first_step) const {
    if constexpr (Lower) {
      return eliminate(group, x, first_step, [](const T& side, int /*k*/) { return side; });
    } else {
      // A test in each step would double its time, so the predicted quotients are tested afterwards.
      const Pivot<T> diagonal(diagonal_);
      const Prediction<T> quick = diagonal.predict(
          eliminate(group, x, first_step, [&](const T& side, int /*k*/) { return diagonal.predict(side).value; }));
      if (group.ballot(position_ >= 0 && !quick.proved) == 0) {
        return quick.value;
      }
      return diagonal.unknown(eliminate(group, x, first_step,
                                        [&](const T& side, int k) { return diagonal.unknown(side, position_ == k); }));
    }
  }

  /// For a row below those. `entries` are what its position held.
  template <int Cols>
  TESSEL_FUNCTION void update(const TopRows<T, Cols>& top, const int (&first_steps)[Cols], T (&entries)[Cols]) const {
    TESSEL_UNROLL
    for (int j = 0; j < Cols && source_ != position_; ++j) {
      entries[j] = top.given[source_][j];
    }
    each_step<false>([&](int k) {
      TESSEL_UNROLL
      for (int j = 0; j < Cols; ++j) {
        if (k >= max(first_step_, first_steps[j]) && k < steps_) {
          entries[j] = minus_product(entries[j], multipliers_[k], top.solved[k][j]);
        }
      }
    });
  }

 private:
  /// Leaves out whole runs of steps that a narrow panel does not have.
  template <bool Backward, class Step>
  TESSEL_FUNCTION void each_step(const Step& step) const {
    constexpr int run = Lower ? depth / tuning::most_rows_of_a_thread : depth;
    TESSEL_UNROLL
    for (int done = 0; done < depth; done += run) {
      const int first = Backward ? depth - run - done : done;
      if (run == depth || first < block_steps_) {
        TESSEL_UNROLL
        for (int i = 0; i < run; ++i) {
          step(first + (Backward ? run - 1 - i : i));
        }
      }
    }
  }

  /// Returns what the row's unknown is made from.
  template <class Group, class Unknown>
  TESSEL_FUNCTION T eliminate(const Group& group, T x, int first_step, const Unknown& unknown_from) const {
    const int first = max(first_step, first_step_);
    each_step<false>([&](int k) {
      const T u = group.shuffle(unknown_from(x, k), k);
      if (k >= first && k < steps_) {
        x = minus_product(x, multipliers_[k], u);
      }
    });
    return x;
  }

  int block_steps_ = 0;
  int position_ = -1;
  int source_ = -1;
  int first_step_ = 0;
  int steps_ = 0;
  T diagonal_ = {};
  T multipliers_[depth] = {};
};

}  // namespace tessel::detail::banded
