// The narrow LU: one team eliminates a panel, then all teams update strips of the other columns.
#include <tessel/core/error.hpp>
#include <tessel/core/layout.hpp>
#include <tessel/lu/job.hpp>
#include <tessel/lu/tuning.hpp>

#include "lu/narrow_steps.hpp"
#include "simd/kernels.hpp"

namespace tessel::detail {
namespace {

namespace tuning = lu_tuning::narrow;

/// Every launch asks for this much, so that Kokkos allocates scratch once, before anything is written.
template <class T>
struct Scratch {
  T u[tuning::panel * tuning::strip];
  T c[tuning::staged_rows * tuning::strip];
};

/// A column stride for the staged panel: an odd number of cache lines, so that a row spreads over the cache's sets.
template <class T>
i64 panel_stride(int rows) {
  constexpr i64 line = 64 / sizeof(T);
  return (ceil_div(rows, line) | 1) * line;
}

/// Whether the whole matrix is one panel that fits in scratch.
template <class T>
bool is_one_panel(const Matrix<T>& a) {
  return larger(a.rows, a.cols) <= tuning::panel && a.cols <= a.rows;
}

/// The workspace that `factor` needs for its panel.
template <class T>
i64 panel_elements(const FactorJob<T>& job) {
  return is_one_panel(job.a) ? 0 : panel_stride<T>(job.a.rows) * smaller(tuning::panel, job.steps());
}

template <class T>
void factor_panel(const FactorJob<T>& job, int first, const Matrix<T>& staged) {
  const Matrix<T> panel = job.a.block(first, first, staged.rows, staged.cols);
  if (first == 0) {
    *job.status = 0;
  }
  copy_block(panel.read_only(), staged);
  PanelEliminator<T>(staged, first, job).eliminate(0, staged.cols);
  copy_block(staged.read_only(), panel);
}

/// Gives columns [begin, begin + cols), right of the panel, their rows of U and their update.
template <class T>
void update_strip(const Matrix<T>& a, int first, const Matrix<const T>& panel, int begin, int cols,
                  Scratch<T>& scratch) {
  const int width = panel.cols;
  const Matrix<T> u = column_major_matrix<T>(scratch.u, width, cols, width);
  copy_block(a.read_only().block(first, begin, width, cols), u);
  solve_unit_lower(panel.block(0, 0, width, width), u);
  copy_block(u.read_only(), a.block(first, begin, width, cols));

  for (int row = width; row < panel.rows; row += tuning::staged_rows) {
    const int rows = smaller(tuning::staged_rows, panel.rows - row);
    const Matrix<T> c = a.block(first + row, begin, rows, cols);
    const Matrix<const T> l = panel.block(row, 0, rows, width);
    if (c.row_stride == 1) {
      simd::subtract_product(c, l, u.read_only());
    } else {
      const Matrix<T> staged = column_major_matrix<T>(scratch.c, rows, cols, tuning::staged_rows);
      copy_block(c.read_only(), staged);
      simd::subtract_product(staged, l, u.read_only());
      copy_block(staged.read_only(), c);
    }
  }
}

template <class T>
void factor_in_scratch(const FactorJob<T>& job, Scratch<T>& scratch) {
  factor_panel(job, 0, column_major_matrix<T>(scratch.c, job.a.rows, job.a.cols, job.a.rows));
}

template <class T>
void factor(const NarrowTeams& teams, const FactorJob<T>& job, T* panel_memory) {
  const Matrix<T>& a = job.a;
  if (is_one_panel(a)) {
    teams.run("tessel::lu::small", 1, sizeof(Scratch<T>),
              [&](int /*team*/, void* scratch) { factor_in_scratch(job, *static_cast<Scratch<T>*>(scratch)); });
    return;
  }
  for (int first = 0; first < job.steps(); first += tuning::panel) {
    const int end = smaller(first + tuning::panel, job.steps());
    const Matrix<T> panel = column_major_matrix(panel_memory, a.rows - first, end - first, panel_stride<T>(a.rows));
    teams.run("tessel::lu::panel", 1, sizeof(Scratch<T>),
              [&](int /*team*/, void* /*scratch*/) { factor_panel(job, first, panel); });

    // The strips on the right come first, because they are the long ones.
    const i64 right_strips = ceil_div(a.cols - end, tuning::strip);
    const i64 strips = right_strips + ceil_div(first, tuning::strip);
    teams.share("tessel::lu::update", strips, sizeof(Scratch<T>), [&](i64 strip, void* scratch) {
      const bool right = strip < right_strips;
      const auto begin = static_cast<int>(right ? end + strip * tuning::strip : (strip - right_strips) * tuning::strip);
      const int cols = smaller(tuning::strip, (right ? a.cols : first) - begin);
      for (int j = begin; j < begin + cols; ++j) {
        exchange_rows(a, j, job.pivots.read_only(), first, end);
      }
      if (right) {
        update_strip(a, first, panel.read_only(), begin, cols, *static_cast<Scratch<T>*>(scratch));
      }
    });
  }
}

/// Rows [top, bottom) of column j of b take the updates of unknowns k = from, from + step, ... (`count` of them).
template <class T>
void apply_unknowns(const SubstituteJob<T>& job, int j, int top, int bottom, int from, int step, int count) {
  for (int i = top; i < bottom; ++i) {
    T sum = job.b(i, j);
    for (int k = from; k != from + step * count; k += step) {
      sum = fused(-job.a(i, k), job.b(k, j), sum);
    }
    job.b(i, j) = sum;
  }
}

/// Returns whether the solution is finite.
template <class T>
bool substitute_column(const SubstituteJob<T>& job, int j) {
  const int n = job.a.rows;
  exchange_rows(job.b, j, job.pivots, 0, n);
  for (int begin = 0; begin < n; begin += tuning::substitute_block) {
    const int end = smaller(begin + tuning::substitute_block, n);
    for (int k = begin; k < end; ++k) {
      apply_unknowns(job, j, k + 1, end, k, 1, 1);
    }
    apply_unknowns(job, j, end, n, begin, 1, end - begin);
  }
  bool finite = true;
  for (int end = n; end > 0; end -= tuning::substitute_block) {
    const int begin = larger(end - tuning::substitute_block, 0);
    for (int k = end - 1; k >= begin; --k) {
      job.b(k, j) /= job.a(k, k);
      finite = finite && is_finite(job.b(k, j));
      apply_unknowns(job, j, begin, k, k, -1, 1);
    }
    apply_unknowns(job, j, 0, begin, end - 1, -1, end - begin);
  }
  return finite;
}

template <class T>
void substitute_and_report(const SubstituteJob<T>& job, int j) {
  if (!substitute_column(job, j) && job.status != nullptr) {
    report_not_finite(job.status, job.a.rows);
  }
}

}  // namespace

template <class T>
void narrow_factor(NarrowTeams& teams, const FactorJob<T>& job) {
  factor(teams, job, static_cast<T*>(teams.workspace(panel_elements(job) * sizeof(T))));
}

template <class T>
void narrow_substitute(NarrowTeams& teams, const SubstituteJob<T>& job) {
  teams.share("tessel::lu::substitute", job.b.cols, 0, [&](i64 j, void* /*scratch*/) {
    for (int k = 0; k < job.a.rows && job.fault != nullptr; ++k) {
      if (!job.is_row(job.pivots[k])) {
        store_relaxed(job.fault, static_cast<int>(DataFault::pivot_out_of_range));
        return;
      }
    }
    substitute_and_report(job, static_cast<int>(j));
  });
}

template <class T>
void narrow_solve(NarrowTeams& teams, FactorJob<T> job, Matrix<T> b) {
  const auto substitution = [&] {
    return SubstituteJob<T>{job.a.read_only(), job.pivots.read_only(), b, nullptr, job.status};
  };
  if (is_one_panel(job.a) && b.cols <= lu_tuning::fused_right_hand_sides) {
    int pivots[tuning::panel];
    job.pivots = {pivots};
    teams.run("tessel::lu::small", 1, sizeof(Scratch<T>), [&](int /*team*/, void* scratch) {
      factor_in_scratch(job, *static_cast<Scratch<T>*>(scratch));
      for (int j = 0; j < b.cols; ++j) {
        substitute_and_report(substitution(), j);
      }
    });
    return;
  }
  BlockLayout layout;
  const auto panel = layout.add<T>(panel_elements(job));
  const auto pivots = layout.add<int>(job.a.rows);
  void* const block = teams.workspace(layout.bytes());
  job.pivots = {pivots.in(block)};
  factor(teams, job, panel.in(block));
  narrow_substitute(teams, substitution());
}

#define TESSEL_INSTANTIATE(T)                                             \
  template void narrow_factor(NarrowTeams&, const FactorJob<T>&);         \
  template void narrow_substitute(NarrowTeams&, const SubstituteJob<T>&); \
  template void narrow_solve(NarrowTeams&, FactorJob<T>, Matrix<T>);
TESSEL_INSTANTIATE(float)
TESSEL_INSTANTIATE(double)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail
