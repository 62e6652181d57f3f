// Right-looking blocked LU of wide bands, as LAPACK's gbtrf. For each panel, a team eliminates its columns, and then
// the whole device updates the window to their right. Unlike in gbtrf, nothing is copied out of the band, and the
// result has the bits of the unblocked code. A solve takes the same blocks, with a team for each side.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/banded/gpu/block_steps.hpp>
#include <tessel/detail/banded/gpu/panel.hpp>
#include <tessel/detail/banded/sweep.hpp>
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

/// A team takes a strip of columns.
template <class T>
struct UpdateWindow {
  static constexpr int threads = tuning::short_panel_rows;
  static constexpr int teams_per_sm = 2;
  static constexpr int strip = tuning::strip<T>;
  static constexpr int depth = PanelJob<T>::width;
  using Steps = BlockSteps<T, strip, true>;
  using Scratch = typename Steps::Scratch;

  /// Entries above the band, or past the last column, are zeros that have no place.
  struct Strip {
    Matrix<T> a;
    int begin;
    int above;

    TESSEL_FUNCTION bool has(int i, int j) const { return begin + j < a.cols && begin + j - i <= above; }
    TESSEL_FUNCTION T load(int i, int j) const { return has(i, j) ? a(i, begin + j) : T{}; }
    TESSEL_FUNCTION void store(int i, int j, const T& value) const {
      if (has(i, j)) {
        a(i, begin + j) = value;
      }
    }
  };

  PanelJob<T> panel;
  int strips;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int system = team.index() / strips;
    const int begin = depth + team.index() % strips * strip;
    const lu::Band band = panel.job.band;
    const int k = team.lane() % depth;
    const int cols_end = panel.cols_ends_of(system)[k] - panel.first;
    const Matrix<T> a = panel.rest(system);
    Steps steps{a.read_only(), depth, band.lower, panel.job.pivots[system](panel.first + k, 0) - panel.first, {}};
    TESSEL_UNROLL
    for (int j = 0; j < strip; ++j) {
      steps.first_steps[j] = popcount(team.ballot(team.lane() < depth && cols_end <= begin + j));
    }
    if (steps.first_steps[0] < depth) {
      steps.apply(team, scratch, Strip{a, begin, band.lower + band.upper});
    }
  }
};

template <class Exec, class T>
void gpu_blocked_factor(Workspace<Exec>& workspace, const lu::FactorJob<T>& job) {
  constexpr int width = PanelJob<T>::width;
  const Exec& exec = workspace.exec();
  const int n = job.a.rows;
  PanelJob<T> panel{job, static_cast<int*>(workspace.acquire(job.count * width * sizeof(int))), 0};
  for_each_index(workspace, "tessel::banded::fill", job.count * n * job.band.lower, ZeroFill<T>{job});
  for (; panel.first < n; panel.first += width) {
    const char* const label = "tessel::banded::panel";
    if (panel.rows() > tuning::panel_rows) {
      launch_gpu(exec, label, job.count, TallPanel<T>{panel});
    } else if (panel.rows() > tuning::short_panel_rows) {
      launch_gpu(exec, label, job.count, RegisterPanel<T, tuning::panel_rows>{panel});
    } else {
      launch_gpu(exec, label, job.count, RegisterPanel<T, tuning::short_panel_rows>{panel});
    }
    const int cols = min(job.band.lower + job.band.upper, n - panel.first - panel.steps());
    const auto strips = static_cast<int>(ceil_div(cols, UpdateWindow<T>::strip));
    launch_gpu(exec, "tessel::banded::update", job.count * strips, UpdateWindow<T>{panel, strips});
  }
}

/// L if it is `Lower`, and otherwise U or its transpose.
template <class T, bool Lower>
struct BlockedSweep {
  static constexpr int threads = Lower ? 192 : 320;  // a row for each, if both widths are 128
  static constexpr int teams_per_sm = Lower ? 2 : 1;
  using Steps = BlockSteps<T, 1, Lower>;
  using Scratch = typename Steps::Scratch;

  struct Side {
    SweepItem<T> item;
    int first;

    TESSEL_FUNCTION T load(int i, int /*j*/) const { return item.b[first + i]; }
    /// A sum that is not finite gives an unknown that is not, so any may be reported.
    TESSEL_FUNCTION void store(int i, int /*j*/, const T& value) const { item.finish(first + i, value); }
  };

  Sweep<T> sweep;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (sweep.failed()) {
      return;
    }
    const SweepItem<T> item = sweep.item(team.index());
    const int n = item.a.rows;
    const auto pivot_of = [&](int k) { return Lower && k < n ? item.pivots[k] : k; };
    int pivot = pivot_of(team.lane());
    for (int first = 0; first < n; first += Steps::depth) {
      const Steps steps{item.a.block(first, first, n - first, n - first),
                        min(+Steps::depth, n - first),
                        sweep.width,
                        pivot - first,
                        {0}};
      pivot = pivot_of(first + Steps::depth + team.lane());
      prefetch_block(item.a, first + Steps::depth, team.rank());
      steps.apply(team, scratch, Side{item, first});
      team.barrier();  // the rows below are updated before the next block reads them
    }
  }

 private:
  TESSEL_FUNCTION void prefetch_block(const Matrix<const T>& a, int first, int row) const {
    if (row < a.rows - first) {
      TESSEL_UNROLL_BY(4)
      for (int k = max(0, row - sweep.width); k < min(+Steps::depth, row + 1); ++k) {
        prefetch_line(&a(first + row, first + k));
      }
    }
  }
};

}  // namespace tessel::detail::banded
