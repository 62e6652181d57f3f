// Block-tridiagonal systems, by the block Thomas algorithm with pivoting within the diagonal blocks.
//
// Block row i is lower(i) x(i - 1) + diagonal(i) x(i) + upper(i) x(i + 1) = b(i). The three are n x m x m, and lower(0)
// and upper(n - 1) are neither read nor written. With rank 4 they are a batch, and every other View has the system's
// number as its first index too. Types, layouts and arithmetic are those of tessel/lu.hpp.
//
// No row leaves its block, which is stable if the matrix is block diagonally dominant or positive definite. Other
// matrices may need tessel/banded.hpp.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/block_tridiagonal/calls.hpp>
#include <tessel/lu_options.hpp>

namespace tessel {

/// For i = 0, 1, ...: lower(i) upper(i - 1) is subtracted from diagonal(i), which then becomes its factors as in
/// lu_factor, with pivots(i); and upper(i) becomes the solution of lu_solve with those. `lower` is not changed, and
/// `pivots` is n x m.
///
/// `status` holds an int for each system: 0, or the 1-based place among the n m pivots of the first that is zero or not
/// finite. Throws std::invalid_argument if the shapes do not agree.
template <class On, class Lower, class Diagonal, class Upper, class Pivots, class Status>
void block_tridiagonal_factor(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                              const Pivots& pivots, const Status& status, const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::block_tridiagonal_factor");
  detail::block_tridiagonal::factor(on, lower, diagonal, upper, pivots, status, options.pivoting == Pivoting::partial);
}

/// Overwrites `b`, which is n x m or n x m x k, with the solution, given block_tridiagonal_factor's Views. Its errors
/// are those of lu_solve, where a pivot must be a row of its block. As there, bad factors never give a finite solution.
template <class On, class Lower, class Diagonal, class Upper, class Pivots, class B>
void block_tridiagonal_solve(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                             const Pivots& pivots, const B& b) {
  const detail::ProfilingRegion region("tessel::block_tridiagonal_solve");
  detail::block_tridiagonal::solve(on, lower, diagonal, upper, pivots, b);
}

/// Both in one call, with the same bits and less traffic. A status is block_tridiagonal_factor's, or n m + 1 if the
/// pivots were good but the solution is not finite. Unless it is 0, that system's `b` is overwritten with no solution.
template <class On, class Lower, class Diagonal, class Upper, class Pivots, class B, class Status>
void block_tridiagonal_factor_and_solve(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                                        const Pivots& pivots, const B& b, const Status& status,
                                        const LuOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::block_tridiagonal_factor_and_solve");
  detail::block_tridiagonal::factor_and_solve(on, lower, diagonal, upper, pivots, b, status,
                                              options.pivoting == Pivoting::partial);
}

}  // namespace tessel
