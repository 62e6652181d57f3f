// The sweeps of a narrow band's solve, as passes of narrow_pass.hpp. Each keeps a few entries of b in registers.
#pragma once

#include <tessel/detail/banded/narrow_pass.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/sweep.hpp>

namespace tessel::detail::banded {

/// An entry of b is stored `Lead` steps after it is loaded.
template <class T, int Width, int Lead>
struct NarrowSweep {
  static constexpr int outputs = 1;
  static constexpr bool reads_ahead = true;
  struct State {
    T window[Width + 1];
  };

  Sweep<T> sweep;

  TESSEL_FUNCTION int steps() const { return sweep.a.rows + Lead; }
  TESSEL_FUNCTION SweepItem<T> item(i64 number) const { return sweep.item(number); }
  TESSEL_FUNCTION static void end(const State& /*state*/, i64 /*number*/) {}

  /// Entry i of b, and then the multipliers and the pivot of step k. Either may lie outside the matrix.
  TESSEL_FUNCTION StepRecord<T, Width + 1> read_column(const SweepItem<T>& item, int i, int k) const {
    StepRecord<T, Width + 1> column{};
    if (i >= 0 && i < sweep.a.rows) {
      column.values[0] = item.b[i];
    }
    if (k >= 0 && k < sweep.a.rows) {
      TESSEL_UNROLL
      for (int d = 1; d <= Width; ++d) {
        if (d <= sweep.rows_below(k)) {
          column.values[d] = (&item.a(k, k))[d * sweep.a.row_stride];
        }
      }
      column.pivot = item.pivots[k];
    }
    return column;
  }

  /// Exchanges x with entry `place` of the window, unless that is 0.
  TESSEL_FUNCTION static void swap_in(State& state, T& x, int place) {
    const T given = x;
    TESSEL_UNROLL
    for (int d = 1; d <= Width; ++d) {
      const T own = state.window[d];
      x = place == d ? own : x;
      state.window[d] = place == d ? given : own;
    }
  }
};

/// L. The window is b from row k on.
template <class T>
struct NarrowLower : NarrowSweep<T, tuning::narrow_width, tuning::narrow_width + 1> {
  static constexpr int width = tuning::narrow_width;
  static constexpr int lead = width + 1;
  static constexpr int inputs = width + 1;

  TESSEL_FUNCTION StepRecord<T, inputs> read(const SweepItem<T>& item, int t) const {
    return this->read_column(item, t, t - lead);
  }

  TESSEL_FUNCTION static void write(const SweepItem<T>& item, int t, const StepRecord<T, 1>& done) {
    if (t >= lead) {
      item.b[t - lead] = done.values[0];
    }
  }

  template <class State>
  TESSEL_FUNCTION StepRecord<T, 1> step(State& state, int t, const StepRecord<T, inputs>& column) const {
    const int k = t - lead;
    const int below = k < 0 ? 0 : this->sweep.rows_below(k);
    T x = state.window[0];
    this->swap_in(state, x, k < 0 ? 0 : column.pivot - k);
    TESSEL_UNROLL
    for (int d = 1; d <= width; ++d) {
      state.window[d - 1] = d <= below ? minus_product(state.window[d], column.values[d], x) : state.window[d];
    }
    state.window[width] = column.values[0];
    return {{x}, 0};
  }
};

/// The transpose of L, from the last row up. Entry d of the window is row k + d of b.
template <class T>
struct NarrowLowerTransposed : NarrowSweep<T, tuning::narrow_width, tuning::narrow_width> {
  static constexpr int width = tuning::narrow_width;
  static constexpr int inputs = width + 1;
  static_assert(width == 2, "one flag tells the order of the terms");

  struct State : NarrowSweep<T, width, width>::State {
    bool nearer_is_older;
  };

  TESSEL_FUNCTION int row_of(int t) const { return this->sweep.a.rows - 1 - t; }

  TESSEL_FUNCTION StepRecord<T, inputs> read(const SweepItem<T>& item, int t) const {
    return this->read_column(item, row_of(t), row_of(t));
  }

  TESSEL_FUNCTION void write(const SweepItem<T>& item, int t, const StepRecord<T, 1>& done) const {
    if (t >= width) {
      item.b[row_of(t - width)] = done.values[0];
    }
  }

  TESSEL_FUNCTION StepRecord<T, 1> step(State& state, int t, const StepRecord<T, inputs>& column) const {
    const int k = row_of(t);
    const int below = k < 0 ? 0 : this->sweep.rows_below(k);
    const int place = k < 0 ? 0 : column.pivot - k;
    T x = column.values[0];
    if (below >= 1 && state.nearer_is_older) {
      x = minus_product(x, column.values[1], state.window[1]);
    }
    if (below >= 2) {
      x = minus_product(x, column.values[2], state.window[2]);
    }
    if (below >= 1 && !state.nearer_is_older) {
      x = minus_product(x, column.values[1], state.window[1]);
    }
    this->swap_in(state, x, place);
    state.nearer_is_older = place == 1 || (place == 2 && !state.nearer_is_older);
    const T leaving = state.window[width];
    TESSEL_UNROLL
    for (int d = width; d > 0; --d) {
      state.window[d] = d > 1 ? state.window[d - 1] : x;
    }
    return {{leaving}, 0};
  }
};

/// U or its transpose, a row at a time. Entry d of the window is unknown k - d.
template <class T>
struct NarrowUpper : NarrowSweep<T, 2 * tuning::narrow_width, 0> {
  static constexpr int width = 2 * tuning::narrow_width;
  static constexpr int inputs = width + 2;

  struct State : NarrowSweep<T, width, 0>::State {
    /// For a caller that has no status in the sweep.
    bool met_non_finite;
  };

  TESSEL_FUNCTION StepRecord<T, inputs> read(const SweepItem<T>& item, int k) const {
    StepRecord<T, inputs> row{};
    if (k < this->steps()) {
      TESSEL_UNROLL
      for (int d = 0; d <= width; ++d) {
        if (d <= min(this->sweep.width, k)) {
          row.values[d] = (&item.a(k, k))[-d * this->sweep.a.col_stride];
        }
      }
      row.values[width + 1] = item.b[k];
    }
    return row;
  }

  TESSEL_FUNCTION static void write(const SweepItem<T>& item, int k, const StepRecord<T, 1>& done) {
    item.finish(k, done.values[0]);
  }

  TESSEL_FUNCTION StepRecord<T, 1> step(State& state, int k, const StepRecord<T, inputs>& row) const {
    T x = row.values[width + 1];
    TESSEL_UNROLL
    for (int d = width; d > 0; --d) {
      x = d <= min(this->sweep.width, k) ? minus_product(x, row.values[d], state.window[d]) : x;
      state.window[d] = state.window[d - 1];
    }
    x = Pivot<T>(row.values[0]).unknown(x);
    state.window[1] = x;
    state.met_non_finite |= !all_finite(x);
    return {{x}, 0};
  }
};

}  // namespace tessel::detail::banded
