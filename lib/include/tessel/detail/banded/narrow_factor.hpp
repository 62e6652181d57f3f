// The LU of a narrow band as a pass of narrow_pass.hpp. The window is the rows that a step can change, and slides down
// the diagonal in registers. A first side may go with it, as one more column.
//
// The window starts as zeros above the matrix, and the first steps only bring rows in. A band that is narrower than the
// window leaves rows and columns out of each step, as the unblocked code does.
#pragma once

#include <tessel/detail/banded/narrow_pass.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

template <class T>
struct NarrowFactor {
  static constexpr int width = tuning::narrow_width;
  static constexpr int cols = 2 * width + 1;
  static constexpr int lead = width + 1;
  /// A row and its side come in. A row of U, its side and the multipliers go out.
  static constexpr int inputs = cols + 1;
  static constexpr int outputs = inputs + width;
  static constexpr bool reads_ahead = false;

  struct Item {
    Matrix<T> a;
    Strided<int> pivots;
    Strided<T> b;
  };
  struct State {
    T window[width + 1][inputs];
    int cols_end;
    int status;
  };

  lu::FactorJob<T> job;
  Matrices<T> b;  // one column or none

  TESSEL_FUNCTION int steps() const { return job.a.rows + lead; }
  TESSEL_FUNCTION Item item(i64 system) const {
    return {job.a[system], job.pivots[system].column(0), b[system].column(0)};
  }

  TESSEL_FUNCTION StepRecord<T, inputs> read(const Item& item, int i) const {
    StepRecord<T, inputs> row{};
    if (i < job.a.rows) {
      const Strided<T> entries = line_from(&item.a(i, i), job.a.col_stride);
      TESSEL_UNROLL
      for (int d = -width; d <= width; ++d) {
        if (-d <= min(job.band.lower, i) && d <= min(job.band.upper, job.a.rows - 1 - i)) {
          row.values[width + d] = entries[d];
        }
      }
      if (b.cols > 0) {
        row.values[cols] = item.b[i];
      }
    }
    return row;
  }

  TESSEL_FUNCTION void write(const Item& item, int t, const StepRecord<T, outputs>& done) const {
    const int k = t - lead;
    if (k < 0) {
      return;
    }
    const Strided<T> u = line_from(&item.a(k, k), job.a.col_stride);
    const Strided<T> l = line_from(u.data, job.a.row_stride);
    TESSEL_UNROLL
    for (int j = 0; j < cols; ++j) {
      if (j <= min(job.band.lower + job.band.upper, job.a.rows - 1 - k)) {
        u[j] = done.values[j];
      }
    }
    TESSEL_UNROLL
    for (int i = 1; i <= width; ++i) {
      if (i <= min(job.band.lower, job.a.rows - 1 - k)) {
        l[i] = done.values[cols + i];
      }
    }
    if (b.cols > 0) {
      item.b[k] = done.values[cols];
    }
    item.pivots[k] = k + done.pivot;
  }

  TESSEL_FUNCTION StepRecord<T, outputs> step(State& state, int t, const StepRecord<T, inputs>& row) const {
    const int k = t - lead;
    const int below = k < 0 ? 0 : min(job.band.lower, job.a.rows - 1 - k);
    StepRecord<T, outputs> done;
    done.pivot = take_pivot_row(state, job.pivoting ? below : 0, done.values);
    state.status = first_failure(state.status, max(k + 1, 0), done.values[0]);
    state.cols_end = max(state.cols_end, k + done.pivot + 1 + job.band.upper);
    const Pivot<T> pivot(done.values[0]);
    TESSEL_UNROLL
    for (int i = 1; i <= width; ++i) {
      done.values[cols + i] = pivot.multiplier(state.window[i][0], i <= below);
    }
    TESSEL_UNROLL
    for (int i = 1; i <= width; ++i) {
      TESSEL_UNROLL
      for (int j = 1; j <= cols; ++j) {
        T entry = state.window[i][j];
        if (i <= below && (j == cols || k + j < state.cols_end)) {
          entry = minus_product(entry, done.values[cols + i], done.values[j]);
        }
        state.window[i - 1][j == cols ? j : j - 1] = entry;
      }
      state.window[i - 1][cols - 1] = T{};
    }
    TESSEL_UNROLL
    for (int j = 0; j < inputs; ++j) {
      state.window[width][j] = row.values[j];
    }
    return done;
  }

  TESSEL_FUNCTION void end(const State& state, i64 system) const { job.status[system] = state.status; }

 private:
  /// Copies the pivot's row to `u`, puts the first row in its place, and returns that place.
  TESSEL_FUNCTION static int take_pivot_row(State& state, int below, T (&u)[outputs]) {
    int place = 0;
    auto best = pivot_magnitude(state.window[0][0]);
    TESSEL_UNROLL
    for (int i = 1; i <= width; ++i) {
      const auto magnitude = pivot_magnitude(state.window[i][0]);
      if (i <= below && magnitude > best) {
        best = magnitude;
        place = i;
      }
    }
    TESSEL_UNROLL
    for (int j = 0; j < inputs; ++j) {
      const T first = state.window[0][j];
      u[j] = first;
      TESSEL_UNROLL
      for (int i = 1; i <= width; ++i) {
        const T own = state.window[i][j];
        u[j] = place == i ? own : u[j];
        state.window[i][j] = place == i ? first : own;
      }
    }
    return place;
  }
};

}  // namespace tessel::detail::banded
