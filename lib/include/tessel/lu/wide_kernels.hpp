// The kernels of the wide LU.
#pragma once

#include <tessel/core/error.hpp>
#include <tessel/lu/job.hpp>
#include <tessel/lu/team_eliminate.hpp>
#include <tessel/lu/team_substitute.hpp>
#include <tessel/lu/tuning.hpp>
#include <tessel/tile/launch_wide.hpp>
#include <tessel/tile/matrix_step.hpp>

namespace tessel::detail {

/// A whole small matrix in one team's scratch: factors it, and solves for b if that has columns.
template <class T>
struct FactorSmall {
  static constexpr int threads = lu_tuning::small_threads;
  static constexpr int teams_per_core = 1;
  static constexpr int order = lu_tuning::small_order;
  static constexpr int col_stride = order + 1;  // odd, so that a row spreads over the banks

  struct Scratch {
    T a[order * col_stride];
    int pivots[order];
    EliminateScratch<T, threads> search;
  };

  FactorJob<T> job;  // its pivots may be null
  Matrix<T> b;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Matrix<T> a = column_major_matrix<T>(scratch.a, job.a.rows, job.a.cols, col_stride);
    const Strided<int> pivots{scratch.pivots};
    for_each_entry(team, job.a, [&](int i, int j) { a(i, j) = job.a(i, j); });
    team.barrier();  // the matrix is staged before it is searched

    const int status = eliminate(team, scratch.search, a, 0, pivots, job.pivoting);
    for_each_entry(team, job.a, [&](int i, int j) { job.a(i, j) = a(i, j); });
    for (int k = team.rank(); k < job.steps() && job.pivots.data != nullptr; k += threads) {
      job.pivots[k] = pivots[k];
    }
    if (team.rank() == 0) {
      *job.status = status;  // substitute's first barrier puts this before any report
    }
    if (b.cols > 0 && !substitute(team, a.read_only(), pivots.read_only(), b)) {
      report_not_finite(job.status, a.rows);
    }
  }
};

/// The columns [first, first + width) of a blocked factorisation.
template <class T>
struct PanelStep {
  FactorJob<T> job;
  int first;
  int width;

  TESSEL_FUNCTION int end() const { return first + width; }
};

/// One team eliminates the panel in place.
template <class T>
struct FactorPanel {
  static constexpr int threads = lu_tuning::panel_threads;
  static constexpr int teams_per_core = 1;
  using Scratch = EliminateScratch<T, threads>;

  PanelStep<T> step;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const FactorJob<T>& job = step.job;
    const int first = step.first;
    const Matrix<T> panel = job.a.block(first, first, job.a.rows - first, step.width);
    const int status = eliminate(team, scratch, panel, first, job.pivots, job.pivoting);
    if (team.rank() == 0 && (first == 0 || *job.status == 0)) {
      *job.status = status;
    }
  }
};

/// Applies the panel's row exchanges to the other columns, and makes its rows of U to the right of it.
template <class T>
struct FinishRows {
  static constexpr int threads = 256;
  static constexpr int teams_per_core = 1;
  static constexpr int cols_per_team = 16;
  using Scratch = NoScratch;

  PanelStep<T> step;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const Matrix<T>& a = step.job.a;
    const int first = step.first;
    const int begin = team.index() * cols_per_team;
    const int cols = smaller(cols_per_team, a.cols - begin);
    if (const int j = begin + team.rank(); team.rank() < cols && (j < first || j >= step.end())) {
      exchange_rows(a, j, step.job.pivots.read_only(), first, step.end());
    }
    team.barrier();  // rows are in place before they are solved

    const int right = larger(begin, step.end());
    if (right < begin + cols) {
      solve_triangle<Triangle::unit_lower>(team, a.read_only().block(first, first, step.width, step.width),
                                           a.block(first, right, step.width, begin + cols - right));
    }
  }
};

/// Subtracts the panel's product from the rest of the matrix, a tile for each team.
template <class T>
struct UpdateRest {
  using Step = MatrixStep<T, lu_tuning::panel>;
  static constexpr int threads = Step::threads;
  static constexpr int teams_per_core = 2;
  using Scratch = typename Step::Scratch;

  Matrix<T> c;
  Matrix<const T> l;
  Matrix<const T> u;

  TESSEL_FUNCTION int row_tiles() const { return static_cast<int>(ceil_div(c.rows, Step::size)); }
  [[nodiscard]] i64 tiles() const { return row_tiles() * ceil_div(c.cols, Step::size); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int i = team.index() % row_tiles() * Step::size;
    const int j = team.index() / row_tiles() * Step::size;
    const int rows = smaller(Step::size, c.rows - i);
    const int cols = smaller(Step::size, c.cols - j);
    Step::subtract_product(team, scratch, c.block(i, j, rows, cols), l.block(i, 0, rows, l.cols),
                           u.block(0, j, u.rows, cols));
  }
};

/// Each team solves for a few columns of b.
template <class T>
struct Substitute {
  static constexpr int threads = lu_tuning::substitute_threads;
  static constexpr int teams_per_core = 1;
  struct Scratch {
    u32 bad_pivots;
  };

  SubstituteJob<T> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.fault != nullptr && !pivots_are_rows(team, scratch)) {
      store_relaxed(job.fault, static_cast<int>(DataFault::pivot_out_of_range));
      return;
    }
    const int first = team.index() * lu_tuning::sides_per_team;
    const Matrix<T> b = job.b.block(0, first, job.b.rows, smaller(lu_tuning::sides_per_team, job.b.cols - first));
    if (!substitute(team, job.a, job.pivots, b) && job.status != nullptr) {
      report_not_finite(job.status, job.a.rows);
    }
  }

  template <class Team>
  TESSEL_FUNCTION bool pivots_are_rows(const Team& team, Scratch& scratch) const {
    if (team.rank() == 0) {
      scratch.bad_pivots = 0;
    }
    team.barrier();  // the count is zero before it is added to
    for (int k = team.rank(); k < job.a.rows; k += threads) {
      if (!job.is_row(job.pivots[k])) {
        add_relaxed(&scratch.bad_pivots, 1U);
      }
    }
    team.barrier();  // the count is complete, so all threads decide alike
    return scratch.bad_pivots == 0;
  }
};

}  // namespace tessel::detail
