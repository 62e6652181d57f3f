// The block Thomas algorithm (Golub and Van Loan, Matrix Computations, on block-tridiagonal LU), by any group of
// threads. This defines the result: the faster kernels give these bits.
//
//   forward, for i ascending    D(i) -= L(i) U(i - 1), and it is factored; U(i) = D(i)^-1 U(i)
//                               b(i) -= L(i) b(i - 1); b(i) = D(i)^-1 b(i)
//   backward, for i descending  b(i) -= U(i) b(i + 1)
//
// Factors and solves are those of lu/unblocked.hpp. A product's terms are subtracted one by one, with k ascending.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>
#include <tessel/detail/lu/unblocked.hpp>

namespace tessel::detail::block_tridiagonal {

/// c -= l u
template <class Group, class T>
TESSEL_FUNCTION void subtract_product(const Group& team, const Matrix<T>& c, const Matrix<const T>& l,
                                      const Matrix<T>& u) {
  team.each(c.rows, c.cols, c.column_major(), [&](int i, int j) {
    T entry = c(i, j);
    for (int k = 0; k < l.cols; ++k) {
      entry = minus_product(entry, l(i, k), u(k, j));
    }
    c(i, j) = entry;
  });
  team.barrier();  // other threads take these entries next
}

/// Returns the status of the block.
template <class Group, class T>
TESSEL_FUNCTION int factor_block_row(const Group& team, const Job<T>& job, i64 system, int i) {
  const Matrix<T> diagonal = job.diagonal[i][system];
  const Strided<int> pivots = job.pivots[i][system].column(0);
  if (i > 0) {
    subtract_product(team, diagonal, job.lower[i][system], job.upper[i - 1][system]);
  }
  const int status = lu::eliminate(team, diagonal, pivots, job.pivoting);
  if (i + 1 < job.n) {
    lu::substitute(team, diagonal.read_only(), pivots.read_only(), job.upper[i][system], false);
  }
  return status;
}

template <class Group, class T>
TESSEL_FUNCTION void substitute(const Group& team, const Job<T>& job, i64 system) {
  for (int i = 0; i < job.n; ++i) {
    if (i > 0) {
      subtract_product(team, job.b[i][system], job.lower[i][system], job.b[i - 1][system]);
    }
    lu::substitute(team, job.diagonal[i][system].read_only(), job.pivots[i][system].column(0).read_only(),
                   job.b[i][system], false);
  }
  for (int i = job.n - 2; i >= 0; --i) {
    subtract_product(team, job.b[i][system], job.upper[i][system].read_only(), job.b[i + 1][system]);
  }
}

template <class Group, class T>
TESSEL_FUNCTION void run_block_thomas(const Group& team, const Job<T>& job, i64 system) {
  int status = 0;
  for (int i = 0; i < job.n && job.factors(); ++i) {
    status = job.status_after(status, i, factor_block_row(team, job, system, i));
  }
  bool finite = true;
  if (job.sides() > 0) {
    substitute(team, job, system);
    if (job.factors()) {
      const auto is_bad = [&](int i) -> u32 { return lu::all_finite_in(job.b[i][system]) ? 0 : 1; };
      finite = is_bad(team.argmax(0, job.n, is_bad)) == 0;
    }
  }
  team.each(job.factors() ? 1 : 0, [&](int /*only*/) { job.status[system] = job.final_status(status, finite); });
}

}  // namespace tessel::detail::block_tridiagonal
