// The smallest systems, one by one, by the calling thread and with no scratch.
#pragma once

#include <tessel/detail/lu/job.hpp>

#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

template <class T>
bool has_fixed_order(const Matrix<T>& a) {
  return a.rows == a.cols && a.rows >= 1 && a.rows <= tuning::cpu::fixed_order;
}

/// Sides are taken one at a time, so more than a few are quicker in vectors.
template <class T>
bool suits_fixed_order(const SubstituteJob<T>& job) {
  return has_fixed_order(job.a) && !job.transposed && job.b.cols <= tuning::cpu::fixed_order_sides;
}

/// Factors, and solves for b if that has columns.
template <class T>
void solve_fixed_order(const FactorJob<T>& job, const Matrices<T>& b);
template <class T>
void substitute_fixed_order(const SubstituteJob<T>& job);

}  // namespace tessel::detail::lu
