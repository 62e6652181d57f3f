// The wide LU: one launch for a small matrix, and otherwise three for each panel.
#pragma once

#include <tessel/core/workspace.hpp>
#include <tessel/lu/wide_kernels.hpp>

namespace tessel::detail {

template <class T>
bool is_small(const Matrix<T>& a) {
  return larger(a.rows, a.cols) <= lu_tuning::small_order;
}

template <class Exec, class T>
void wide_update(const Exec& exec, const PanelStep<T>& step) {
  const Matrix<T>& a = step.job.a;
  const int end = step.end();
  const Matrix<T> c = a.block(end, end, a.rows - end, a.cols - end);
  const Matrix<const T> l = a.read_only().block(end, step.first, c.rows, step.width);
  const Matrix<const T> u = a.read_only().block(step.first, end, step.width, c.cols);
  // The product commutes exactly, so a row-major matrix is updated as its transpose.
  const auto kernel =
      a.column_major() ? UpdateRest<T>{c, l, u} : UpdateRest<T>{c.transposed(), u.transposed(), l.transposed()};
  launch_wide(exec, "tessel::lu::update", kernel.tiles(), kernel);
}

template <class Exec, class T>
void wide_factor(const Exec& exec, const FactorJob<T>& job) {
  if (is_small(job.a)) {
    launch_wide(exec, "tessel::lu::small", 1, FactorSmall<T>{job, {}});
    return;
  }
  for (int first = 0; first < job.steps(); first += lu_tuning::panel) {
    const PanelStep<T> step{job, first, smaller(lu_tuning::panel, job.steps() - first)};
    launch_wide(exec, "tessel::lu::panel", 1, FactorPanel<T>{step});
    launch_wide(exec, "tessel::lu::rows", ceil_div(job.a.cols, FinishRows<T>::cols_per_team), FinishRows<T>{step});
    wide_update(exec, step);
  }
}

template <class Exec, class T>
void wide_substitute(const Exec& exec, const SubstituteJob<T>& job) {
  launch_wide(exec, "tessel::lu::substitute", ceil_div(job.b.cols, lu_tuning::sides_per_team), Substitute<T>{job});
}

/// Factors and substitutes, with the pivots in scratch or workspace.
template <class Exec, class T>
void wide_solve(Workspace<Exec>& workspace, FactorJob<T> job, const Matrix<T>& b) {
  if (is_small(job.a) && b.cols <= lu_tuning::fused_right_hand_sides) {
    launch_wide(workspace.exec(), "tessel::lu::small", 1, FactorSmall<T>{job, b});
    return;
  }
  job.pivots = {static_cast<int*>(workspace.acquire(job.a.rows * sizeof(int)))};
  wide_factor(workspace.exec(), job);
  wide_substitute(workspace.exec(),
                  SubstituteJob<T>{job.a.read_only(), job.pivots.read_only(), b, nullptr, job.status});
}

}  // namespace tessel::detail
