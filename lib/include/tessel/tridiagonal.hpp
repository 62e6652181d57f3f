// Tridiagonal systems of float, double or their Kokkos::complex, with pivoting.
//
// Row i is lower(i) x(i - 1) + diagonal(i) x(i) + upper(i) x(i + 1) = b(i). The three diagonals have n elements and are
// not changed. With rank 2 they are a batch, and every other View has the system's number as its first index too. With
// rank 3 the first two indices name the system, as those of a field name its columns.
//
// Up to 1,024 rows, the result and the status are those of tessel::solve. A longer or a periodic system is partitioned,
// by a rule that depends on n alone, and its status says only whether it is zero. There a pivot also counts as zero if
// a change of a few units in the last place of the matrix's entries could make it so.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/tridiagonal/calls.hpp>
#include <tessel/detail/tridiagonal/in_kernel.hpp>
#include <tessel/lu.hpp>

namespace tessel {
struct TridiagonalOptions {
  /// Whether x(-1) is x(n - 1), and x(n) is x(0). Otherwise lower(0) and upper(n - 1) are not read.
  bool periodic = false;
  /// Whether a short system is partitioned as a long one is. Its bits are then not those of tessel::solve.
  bool partitioned = false;
};

/// What tridiagonal_factor makes, in the memory of `Space`. It does not refer to the diagonals. Like a View, a copy
/// shares its memory.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class TridiagonalFactors {
  static_assert(detail::is_scalar<T>, "tessel::TridiagonalFactors holds float, double or Kokkos::complex");

 public:
  using memory_space = typename Space::memory_space;

  /// The rows of each system, and how many systems there are. Both are 0 until it is made.
  [[nodiscard]] int order() const { return factorisation_.n; }
  [[nodiscard]] std::int64_t count() const { return factorisation_.count; }

 private:
  friend struct detail::tridiagonal::FactorsAccess;
  detail::tridiagonal::Factorisation<T, memory_space> factorisation_;
};

/// Overwrites `b`, which is n or n x k, with the solution. `status` holds an int for each system. Unless it is 0, that
/// system's `b` is overwritten with no solution. Throws std::invalid_argument if the shapes do not agree.
template <class On, class Lower, class Diagonal, class Upper, class B, class Status>
void tridiagonal_solve(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b,
                       const Status& status, const TridiagonalOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::tridiagonal_solve");
  detail::tridiagonal::gtsv(on, lower, diagonal, upper, b, status, {options.periodic, options.partitioned});
}

/// Makes `factors` for a matrix, or a batch, that is used again. It allocates unless `factors` last held as much.
template <class On, class Lower, class Diagonal, class Upper, class Element, class Space, class Status>
void tridiagonal_factor(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                        TridiagonalFactors<Element, Space>& factors, const Status& status,
                        const TridiagonalOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::tridiagonal_factor");
  detail::tridiagonal::gttrf(on, lower, diagonal, upper, detail::tridiagonal::FactorsAccess::factorisation(factors),
                             status, {options.periodic, options.partitioned});
}

/// Overwrites `b` with the same solution as from the diagonals. It has the leading indices that they had.
/// It is NaN for a system whose status was not 0. Throws std::invalid_argument if its shape does not agree.
template <class On, class Element, class Space, class B>
void tridiagonal_solve(On&& on, const TridiagonalFactors<Element, Space>& factors, const B& b) {
  const detail::ProfilingRegion region("tessel::tridiagonal_solve");
  detail::tridiagonal::gttrs(on, detail::tridiagonal::FactorsAccess::factorisation(factors), b);
}

/// How many elements of T the `workspace` of a team:: or thread:: solve must have, for n rows and `sides` right-hand
/// sides.
template <class T>
TESSEL_FUNCTION constexpr std::int64_t tridiagonal_workspace(std::int64_t n, std::int64_t sides = 1,
                                                             const TridiagonalOptions& options = {}) {
  return detail::tridiagonal::group_workspace<T>(n, sides, {options.periodic, options.partitioned});
}

// Within a user's kernel, as tessel/lu.hpp describes. `workspace` is a contiguous View that no other
// solve is using, and may hold anything. Each returns the status, or bad_arguments.
namespace team {

/// The team shares the right-hand sides, and the parts of a partitioned system.
template <class Member, class Lower, class Diagonal, class Upper, class B, class Work>
TESSEL_FUNCTION int tridiagonal_solve(const Member& member, const Lower& lower, const Diagonal& diagonal,
                                      const Upper& upper, const B& b, const Work& workspace,
                                      const TridiagonalOptions& options = {}) {
  return detail::tridiagonal::solve_tridiagonal_by(detail::UserTeamGroup<Member>{member}, lower, diagonal, upper, b,
                                                   workspace, {options.periodic, options.partitioned});
}

}  // namespace team

namespace thread {

template <class Lower, class Diagonal, class Upper, class B, class Work>
TESSEL_FUNCTION int tridiagonal_solve(const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b,
                                      const Work& workspace, const TridiagonalOptions& options = {}) {
  return detail::tridiagonal::solve_tridiagonal_by(detail::SingleThread(), lower, diagonal, upper, b, workspace,
                                                   {options.periodic, options.partitioned});
}

}  // namespace thread
}  // namespace tessel
