// The LU of a band of middling width by a whole team, for batches too small to fill the device. A step has one barrier.
//
// The window slides down the diagonal, from one of two copies in scratch to the other. Most warps update some of its
// columns, with a lane for each row, and each finds the pivot and the multipliers for itself. One more warp stores the
// factors, and the others take turns to bring in a row, which each asks for a few steps ahead.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/team/argmax.hpp>

namespace tessel::detail::banded {

template <class T>
struct TeamFactor {
  static constexpr int threads = 384;
  static constexpr int teams_per_sm = 1;
  static constexpr int most_rows = tuning::widest_group<T> + 1;
  static constexpr int most_cols = 2 * tuning::widest_group<T> + 1;

  /// At step k, [j][i] is the entry (k + i, k + j).
  using Window = T[most_cols][most_rows];
  struct Scratch {
    Window windows[2];
  };

  lu::FactorJob<T> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Matrix<T> a = job.a[team.index()];
    const int loaders = team.warps() / 4;
    const int updaters = team.warps() - 1 - loaders;
    int wait = team.warp() - updaters - 1;  // steps until a loader's turn
    Row entering = wait >= 0 ? load_row(team, a, wait + 1) : Row{};
    load_window(team, a, scratch);
    int cols_end = 0;
    int status = 0;
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k < a.rows; ++k) {
      team.barrier();  // this step's window is complete, and the last one's is read
      const Window& window = scratch.windows[k % 2];
      Window& next = scratch.windows[1 - k % 2];
      if (team.warp() <= updaters) {
        const Step step = divide_column(team, window, min(job.band.lower, a.rows - 1 - k));
        cols_end = max(cols_end, k + step.place + 1 + job.band.upper);
        status = first_failure(status, k + 1, step.pivot);
        team.warp() < updaters ? update(team, window, next, step, updaters, cols_end - k)
                               : store(team, a, window, step, k);
      } else if (wait-- == 0) {
        each_column(team, width(), [&](int turn, int j) { next[j][job.band.lower] = entering.entries[turn]; });
        entering = load_row(team, a, k + 1 + loaders);
        wait = loaders - 1;
      }
    }
    if (team.rank() == 0) {
      job.status[team.index()] = status;
    }
  }

 private:
  static constexpr int turns = (most_cols + min_lanes - 1) / min_lanes;

  /// A lane's entries.
  struct Row {
    T entries[turns];
  };

  /// As the lane of row 1 + lane sees it.
  struct Step {
    int place;  // the pivot's row in the window
    T pivot;
    bool has_row;
    int source;  // the row that this one is after the swap
    T multiplier;
  };

  TESSEL_FUNCTION int width() const { return job.band.lower + job.band.upper; }

  TESSEL_FUNCTION T given(const Matrix<T>& a, int i, int j) const {
    return i < a.rows && j < a.cols && j - i <= job.band.upper ? a(i, j) : T{};
  }

  /// Calls visit(turn, j) for a lane's columns up to `last`.
  template <class Team, class Visit>
  TESSEL_FUNCTION static void each_column(const Team& team, int last, const Visit& visit) {
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      if (const int j = turn * team.lanes() + team.lane(); j <= last) {
        visit(turn, j);
      }
    }
  }

  /// The last row of step k's window.
  template <class Team>
  TESSEL_FUNCTION Row load_row(const Team& team, const Matrix<T>& a, int k) const {
    Row row{};
    each_column(team, width(), [&](int turn, int j) { row.entries[turn] = given(a, k + job.band.lower, k + j); });
    return row;
  }

  /// The last column is zero above its last row, in both copies and at every step.
  template <class Team>
  TESSEL_FUNCTION void load_window(const Team& team, const Matrix<T>& a, Scratch& scratch) const {
    constexpr int each = (most_cols * most_rows + threads - 1) / threads;
    T entries[each];
    TESSEL_UNROLL
    for (int turn = 0; turn < each; ++turn) {
      const int place = turn * threads + team.rank();
      entries[turn] = place % most_rows <= job.band.lower ? given(a, place % most_rows, place / most_rows) : T{};
    }
    TESSEL_UNROLL
    for (int turn = 0; turn < each; ++turn) {
      if (const int place = turn * threads + team.rank(); place < most_cols * most_rows) {
        scratch.windows[0][place / most_rows][place % most_rows] = entries[turn];
      }
    }
    if (team.rank() < most_rows) {
      scratch.windows[1][width()][team.rank()] = T{};
    }
  }

  template <class Team>
  TESSEL_FUNCTION Step divide_column(const Team& team, const Window& window, int below) const {
    const int row = team.lane() < below ? team.lane() + 1 : 0;
    const T top = window[0][0];
    Step step{0, top, row > 0, row, window[0][row]};
    const auto magnitude = pivot_magnitude(step.multiplier);
    const bool is_better = job.pivoting && magnitude > pivot_magnitude(top);
    if (team.ballot(is_better) != 0) {
      const Candidate<BitsOf<RealOf<T>>> own{magnitude, static_cast<u32>(row)};
      step.place = static_cast<int>(warp_argmax<64>(team, own).index);
      step.pivot = window[0][step.place];
      if (row == step.place) {
        step.source = 0;
        step.multiplier = top;
      }
    }
    step.multiplier = Pivot<T>(step.pivot).multiplier(step.multiplier, step.has_row);
    return step;
  }

  /// No pivot row so far reaches the window's columns from `reach` on.
  template <class Team>
  TESSEL_FUNCTION void update(const Team& team, const Window& window, Window& next, const Step& step, int updaters,
                              int reach) const {
    constexpr int batch = 4;
    TESSEL_UNROLL_BY(1)
    for (int first = 1 + team.warp(); first <= width() && step.has_row; first += batch * updaters) {
      T results[batch];
      TESSEL_UNROLL
      for (int turn = 0; turn < batch; ++turn) {
        const int j = min(first + turn * updaters, width());
        const T entry = window[j][step.source];
        const T updated = minus_product(entry, step.multiplier, window[j][step.place]);
        results[turn] = j < reach ? T{updated} : T{entry};
      }
      TESSEL_UNROLL
      for (int turn = 0; turn < batch; ++turn) {
        if (const int j = first + turn * updaters; j <= width()) {
          next[j - 1][team.lane()] = results[turn];
        }
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION void store(const Team& team, const Matrix<T>& a, const Window& window, const Step& step,
                             int k) const {
    each_column(team, min(width(), a.rows - 1 - k), [&](int /*turn*/, int j) { a(k, k + j) = window[j][step.place]; });
    if (step.has_row) {
      a(k + 1 + team.lane(), k) = step.multiplier;
    }
    if (team.lane() == 0) {
      job.pivots[team.index()](k, 0) = k + step.place;
    }
  }
};

}  // namespace tessel::detail::banded
