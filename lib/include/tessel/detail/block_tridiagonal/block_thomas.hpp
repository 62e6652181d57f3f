// The block Thomas algorithm (Golub and Van Loan, Matrix Computations, on block-tridiagonal LU), on top of any dense
// kernels. This defines the result: the kernels for small blocks, which fuse the steps, give these bits.
//
//   forward, for i ascending    D(i) -= L(i) U(i - 1), and it is factored; U(i) = D(i)^-1 U(i)
//                               b(i) -= L(i) b(i - 1); b(i) = D(i)^-1 b(i)
//   backward, for i descending  b(i) -= U(i) b(i + 1)
//
// Factors and solves have the bits of lu/unblocked.hpp. A product's terms are subtracted one by one, with k ascending.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>

namespace tessel::detail::block_tridiagonal {

template <class T>
lu::SubstituteJob<T> solve_for(const Job<T>& job, const Blocks<T>& sides, int i) {
  return {job.count, job.diagonal[i].read_only(), job.pivots[i].read_only(), sides[i], {}, job.error_flag};
}

/// Leaves the status to the caller. Each of these takes a block of every system, which may have no columns:
///
///   dense.subtract_product(c, l, u)
///   dense.factor_and_solve(factor_job, b)
///   dense.substitute(substitute_job)
///   dense.expect(blocks, i)                 a hint: these are read after the next step, if there is such an i
template <class Dense, class T>
void run_block_thomas(Dense& dense, const Job<T>& job) {
  for (int i = 0; i < job.n; ++i) {
    if (i > 0) {
      dense.expect(job.diagonal, i);
      dense.subtract_product(job.b[i], job.lower[i], job.b[i - 1].read_only());
    }
    dense.expect(job.lower, i + 1);
    if (!job.factors()) {
      dense.substitute(solve_for(job, job.b, i));
      continue;
    }
    if (i > 0) {
      dense.subtract_product(job.diagonal[i], job.lower[i], job.upper[i - 1].read_only());
    }
    dense.factor_and_solve({job.count, job.diagonal[i], job.pivots[i], job.status, job.pivoting}, job.b[i]);
    if (i + 1 < job.n) {
      dense.substitute(solve_for(job, job.upper, i));
    }
  }
  for (int i = job.n - 2; i >= 0; --i) {
    dense.expect(job.upper, i - 1);
    dense.subtract_product(job.b[i], job.upper[i].read_only(), job.b[i + 1].read_only());
  }
}

/// Reads a system's status from its factors and its solution. All threads of the group get it.
template <class Group, class T>
TESSEL_FUNCTION int status_of(const Group& group, const Job<T>& job, i64 system) {
  constexpr u32 bad_pivot = 2;
  const auto fault_of = [&](int row) -> u32 {
    const int i = row / job.m();
    const int k = row % job.m();
    u32 fault = lu::is_usable_pivot(job.diagonal[i][system](k, k)) ? 0 : bad_pivot;
    for (int j = 0; j < job.sides() && fault == 0; ++j) {
      fault = all_finite(job.b[i][system](k, j)) ? 0 : 1;
    }
    return fault;
  };
  const int row = group.argmax(0, job.n * job.m(), fault_of);
  const u32 fault = fault_of(row);
  return job.final_status(fault == bad_pivot ? row + 1 : 0, fault == 0);
}

}  // namespace tessel::detail::block_tridiagonal
