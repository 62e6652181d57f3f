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
/// rows below. `Height` is the panel's.
template <class T, int Height>
struct UpdateWindow {
  static constexpr int strip = Height * tuning::strip;
  static constexpr int depth = tuning::panel_width<T, Height>;
  static constexpr int solvers = strip * depth;
  static constexpr int threads = Height == 1 ? solvers + 128 : tuning::tall_panel_threads;
  static constexpr int teams_per_sm = Height == 1 ? 2 : 1;
  using Scratch = TopRows<T, depth, strip>;
  using Row = BlockRow<T, depth, true>;

  PanelJob<T> panel;
  int first_strip;
  int strips;

  /// Takes all of the panel's window.
  static UpdateWindow of(const PanelJob<T>& panel) {
    const int cols = min(panel.job.band.lower + panel.job.band.upper, panel.job.a.cols - panel.first - panel.steps());
    return {panel, 0, static_cast<int>(ceil_div(cols, strip))};
  }

  [[nodiscard]] i64 teams() const { return panel.job.count * strips; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& top) const {
    take_strip(team, top, team.index());
  }

  template <class Team>
  TESSEL_FUNCTION void take_strip(const Team& team, Scratch& top, int index) const {
    const int system = index / strips;
    const LaneGroup<depth, Team> group{team};
    const int k = group.lane();
    const int steps = panel.steps();
    const Strip columns{panel.rest(system), steps + (first_strip + index % strips) * strip,
                        panel.job.band.lower + panel.job.band.upper};
    const StepBlock<T> block{columns.a.read_only(), steps, panel.job.band.lower,
                             k < steps ? panel.job.pivots[system](panel.first + k, 0) - panel.first : k};
    const int cols_end = panel.cols_ends_of(system)[k] - panel.first;
    u32 reaching[strip];  // the steps that change each column
    TESSEL_UNROLL
    for (int j = 0; j < strip; ++j) {
      reaching[j] = group.ballot(cols_end > columns.begin + j);
    }
    const u32 reaching_own = group.ballot(cols_end > columns.begin + group.in_team());
    for (int first = steps - solvers; first < block.rows() && reaching[0] != 0; first += threads) {
      const int below = first + team.rank();
      const bool solves = below < steps;
      const int i = solves ? (k < steps ? k : -1) : below < block.rows() ? below : -1;
      T entries[strip];
      columns.load_row(solves ? -1 : i, entries);
      Row row;
      if (below - team.lane() < block.rows()) {
        row.trace(team, block, i);
      }
      if (solves) {
        solve_top(group, top, columns, row, reaching_own);
      }
      if (first < steps) {
        team.barrier();  // the top rows are solved before they are used, and moved rows read before they are stored
      }
      if (i >= 0 && solves) {
        columns.store(i, group.in_team(), top.solved[i][group.in_team()]);
      } else if (i >= 0) {
        row.update(top, reaching, entries);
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
      each_in_row(i, [&](int j, const T* entry, bool there) { entries[j] = there ? *entry : T{}; });
    }
    TESSEL_FUNCTION void store_row(int i, const T (&entries)[strip]) const {
      each_in_row(i, [&](int j, T* entry, bool there) {
        if (there) {
          *entry = entries[j];
        }
      });
    }

    template <class Visit>
    TESSEL_FUNCTION void each_in_row(int i, const Visit& visit) const {
      const int count = i < 0 ? 0 : min(a.cols - begin, above - begin + i + 1);
      T* entry = a.data + i * a.row_stride + begin * a.col_stride;
      TESSEL_UNROLL
      for (int j = 0; j < strip; ++j, entry += a.col_stride) {
        visit(j, entry, j < count);
      }
    }
  };

  template <class Group>
  TESSEL_FUNCTION static void solve_top(const Group& group, Scratch& top, const Strip& columns, const Row& row,
                                        u32 steps) {
    const int j = group.in_team();
    const T given = columns.load(row.position(), j);
    top.solved[group.lane()][j] = row.solve(group, columns.load(row.source(), j), steps);
    top.given[group.lane()][j] = given;
  }
};

/// The first teams eliminate a tall panel of each system, and the others update a window. Either part may be empty.
template <class T, int Height>
struct PanelBesideUpdate {
  using Panel = RegisterPanel<T, tuning::tall_panel_threads, Height>;
  using Update = UpdateWindow<T, Height>;
  static constexpr int threads = tuning::tall_panel_threads;
  static constexpr int teams_per_sm = 1;

  union Scratch {
    typename Panel::Scratch panel;
    typename Update::Scratch top;
  };

  Panel panel;
  int panels;
  Update update;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (team.index() < panels) {
      panel(team, scratch.panel);
    } else {
      update.take_strip(team, scratch.top, team.index() - panels);
    }
  }
};

template <class Panel, class Exec, class T>
void launch_panel_and_update(const Exec& exec, const PanelJob<T>& panel) {
  launch_gpu(exec, "tessel::banded::panel", panel.job.count, Panel{panel});
  const auto update = UpdateWindow<T, 1>::of(panel);
  launch_gpu(exec, "tessel::banded::update", update.teams(), update);
}

/// While the device takes an update in several waves, it looks ahead: the next panel's columns are updated first, and
/// that panel is eliminated beside the rest. Leaves `panel` as the last that it took.
template <int Height, class Exec, class T>
void launch_tall_panels(const Exec& exec, PanelJob<T>& panel) {
  using Kernel = PanelBesideUpdate<T, Height>;
  using Update = typename Kernel::Update;
  constexpr auto near_strips = static_cast<int>(ceil_div(Kernel::Panel::width, Update::strip));
  const auto panels = static_cast<int>(panel.job.count);
  for (Update far{panel, 0, 0};; panel = panel.next()) {
    launch_gpu(exec, "tessel::banded::panel", panels + far.teams(), Kernel{{panel}, panels, far});
    Update near = Update::of(panel);
    const bool looks_ahead = near.strips > near_strips && near.teams() > device_of(exec).sms;
    if (looks_ahead) {
      far = {panel, near_strips, near.strips - near_strips};
      near.strips = near_strips;
    }
    launch_gpu(exec, "tessel::banded::update", near.teams(), Kernel{{panel}, 0, near});
    if (!looks_ahead) {
      return;
    }
  }
}

/// Takes the widest panel whose rows a team's registers hold, and sets that width.
template <int Height = 1, class Exec, class T>
void take_panel(const Exec& exec, PanelJob<T>& panel, int team_rows) {
  using Panel = RegisterPanel<T, Height == 1 ? tuning::panel_rows : tuning::tall_panel_threads, Height>;
  panel.width = Panel::width;
  if (Height == 1 && panel.rows() <= min(team_rows, tuning::short_panel_rows)) {
    launch_panel_and_update<RegisterPanel<T, tuning::short_panel_rows, 1>>(exec, panel);
  } else if (panel.rows() <= Panel::threads * Panel::rows * team_rows / tuning::panel_rows) {
    if constexpr (Height == 1) {
      launch_panel_and_update<Panel>(exec, panel);
    } else {
      launch_tall_panels<Height>(exec, panel);
    }
  } else if constexpr (Height < tuning::most_height) {
    take_panel<2 * Height>(exec, panel, team_rows);
  } else {
    panel.width = tuning::panel<T>;
    launch_panel_and_update<TallPanel<T>>(exec, panel);
  }
}

/// A test reaches the kernels for taller panels by giving fewer `team_rows`.
template <class Exec, class T>
void gpu_blocked_factor(Workspace<Exec>& workspace, const lu::FactorJob<T>& job, int team_rows = tuning::panel_rows) {
  const int n = job.a.rows;
  const i64 ends = job.count * tuning::panel<T>;
  auto* const cols_ends = static_cast<int*>(workspace.acquire(2 * ends * sizeof(int)));
  for_each_index(workspace, "tessel::banded::fill", job.count * n * job.band.lower, ZeroFill<T>{job});
  for (PanelJob<T> panel{job, cols_ends, cols_ends + ends, 0, 0}; panel.first < n; panel = panel.next()) {
    take_panel(workspace.exec(), panel, team_rows);
  }
}

}  // namespace tessel::detail::banded
