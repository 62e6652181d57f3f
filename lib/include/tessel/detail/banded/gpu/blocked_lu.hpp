// Right-looking blocked LU of wide bands, as LAPACK's gbtrf. For each panel, a team eliminates its columns, and then
// the whole device updates the window to their right. Unlike in gbtrf, nothing is copied out of the band, and the
// result has the bits of the unblocked code.
#pragma once

#include <tessel/detail/banded/gpu/block_row.hpp>
#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/gpu/panel.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::banded {

/// Zeroes the diagonals that row swaps will fill.
template <class T>
struct ZeroFill {
  lu::FactorJob<T> job;

  TESSEL_FUNCTION void operator()(i64 number) const {
    const i64 column = number / job.band.lower;
    const auto j = static_cast<int>(column % job.a.cols);
    if (const i64 i = j - job.band.upper - 1 - number % job.band.lower; i >= 0) {
      job.a[column / job.a.cols](static_cast<int>(i), j) = T{};
    }
  }
};

/// A team takes a strip of columns. A group of lanes solves the top rows of each, while other threads take the first
/// rows below.
template <class T>
struct UpdateWindow {
  static constexpr int strip = tuning::strip;
  static constexpr int depth = tuning::panel<T>;
  static constexpr int solvers = strip * depth;
  static constexpr int threads = solvers + 128;
  static constexpr int teams_per_sm = 2;
  using Scratch = TopRows<T, strip>;

  PanelJob<T> panel;
  int strips;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& top) const {
    const int system = team.index() / strips;
    const LaneGroup<depth, Team> group{team};
    const int k = group.lane();
    const int steps = panel.steps();
    const Strip columns{panel.rest(system), steps + team.index() % strips * strip,
                        panel.job.band.lower + panel.job.band.upper};
    const StepBlock<T> block{columns.a.read_only(), steps, panel.job.band.lower,
                             k < steps ? panel.job.pivots[system](panel.first + k, 0) - panel.first : k};
    const int cols_end = panel.cols_ends_of(system)[k] - panel.first;
    int first_steps[strip];
    TESSEL_UNROLL
    for (int j = 0; j < strip; ++j) {
      first_steps[j] = popcount(group.ballot(cols_end <= columns.begin + j));
    }
    const int own_first_step = popcount(group.ballot(cols_end <= columns.begin + group.in_team()));
    for (int first = steps - solvers; first < block.rows() && first_steps[0] < depth; first += threads) {
      const int below = first + team.rank();
      const bool solves = below < steps;
      const int i = solves ? (k < steps ? k : -1) : below < block.rows() ? below : -1;
      T entries[strip];
      columns.load_row(solves ? -1 : i, entries);
      BlockRow<T, true> row;
      if (below - team.lane() < block.rows()) {
        row.trace(team, block, i);
      }
      if (solves) {
        solve_top(group, top, columns, row, own_first_step);
      }
      if (first < steps) {
        team.barrier();  // the top rows are solved before they are used, and moved rows read before they are stored
      }
      if (i >= 0 && solves) {
        columns.store(i, group.in_team(), top.solved[i][group.in_team()]);
      } else if (i >= 0) {
        row.update(top, first_steps, entries);
        columns.store_row(i, entries);
      }
    }
  }

 private:
  /// Entries above the band, past the last column or in row -1 are zeros that have no place.
  struct Strip {
    Matrix<T> a;
    int begin;
    int above;

    TESSEL_FUNCTION bool has(int i, int j) const { return i >= 0 && begin + j < a.cols && begin + j - i <= above; }
    TESSEL_FUNCTION T load(int i, int j) const { return has(i, j) ? a(i, begin + j) : T{}; }
    TESSEL_FUNCTION void store(int i, int j, const T& value) const {
      if (has(i, j)) {
        a(i, begin + j) = value;
      }
    }

    TESSEL_FUNCTION void load_row(int i, T (&entries)[strip]) const {
      TESSEL_UNROLL
      for (int j = 0; j < strip; ++j) {
        entries[j] = load(i, j);
      }
    }
    TESSEL_FUNCTION void store_row(int i, const T (&entries)[strip]) const {
      TESSEL_UNROLL
      for (int j = 0; j < strip; ++j) {
        store(i, j, entries[j]);
      }
    }
  };

  template <class Group>
  TESSEL_FUNCTION static void solve_top(const Group& group, Scratch& top, const Strip& columns,
                                        const BlockRow<T, true>& row, int first_step) {
    const int j = group.in_team();
    const T given = columns.load(row.position(), j);
    top.solved[group.lane()][j] = row.solve(group, columns.load(row.source(), j), first_step);
    top.given[group.lane()][j] = given;
  }
};

/// Eliminates the widest panel whose rows a team's registers hold, and sets that width.
template <int Rows = 1, class Exec, class T>
void launch_panel(const Exec& exec, PanelJob<T>& panel, int team_rows) {
  const char* const label = "tessel::banded::panel";
  panel.width = tuning::panel<T> / Rows;
  if (Rows == 1 && panel.rows() <= min(team_rows, tuning::short_panel_rows)) {
    launch_gpu(exec, label, panel.job.count, RegisterPanel<T, tuning::short_panel_rows, 1>{panel});
  } else if (panel.rows() <= Rows * team_rows) {
    launch_gpu(exec, label, panel.job.count, RegisterPanel<T, tuning::panel_rows, Rows>{panel});
  } else if constexpr (Rows < tuning::most_rows_of_a_thread) {
    launch_panel<2 * Rows>(exec, panel, team_rows);
  } else {
    panel.width = tuning::panel<T>;
    launch_gpu(exec, label, panel.job.count, TallPanel<T>{panel});
  }
}

/// A test reaches the kernels for taller panels by giving fewer `team_rows`.
template <class Exec, class T>
void gpu_blocked_factor(Workspace<Exec>& workspace, const lu::FactorJob<T>& job, int team_rows = tuning::panel_rows) {
  const Exec& exec = workspace.exec();
  const int n = job.a.rows;
  PanelJob<T> panel{job, static_cast<int*>(workspace.acquire(job.count * tuning::panel<T> * sizeof(int))), 0, 0};
  for_each_index(workspace, "tessel::banded::fill", job.count * n * job.band.lower, ZeroFill<T>{job});
  for (; panel.first < n; panel.first += panel.width) {
    launch_panel(exec, panel, team_rows);
    const int cols = min(job.band.lower + job.band.upper, n - panel.first - panel.steps());
    const auto strips = static_cast<int>(ceil_div(cols, tuning::strip));
    launch_gpu(exec, "tessel::banded::update", job.count * strips, UpdateWindow<T>{panel, strips});
  }
}

}  // namespace tessel::detail::banded
