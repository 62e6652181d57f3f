// Tridiagonal systems of float, double or their Kokkos::complex, with pivoting.
//
// Row i is lower(i) x(i - 1) + diagonal(i) x(i) + upper(i) x(i + 1) = b(i). The three diagonals have n elements and are
// not changed. With rank 2 they are a batch, and every other View has the system's number as its first index too.
//
// Up to 1,024 rows, the result and the status are those of tessel::solve. A longer or a periodic system is partitioned,
// by a rule that depends on n alone, and its status says only whether it is zero. There a pivot also counts as zero if
// a change of a few units in the last place of the matrix's entries could make it so.
#pragma once

#include <cstdint>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/tridiagonal/dispatch.hpp>
#include <utility>

namespace tessel {
namespace detail {
struct FactorsAccess;
}

struct TridiagonalOptions {
  /// Whether x(-1) is x(n - 1), and x(n) is x(0). Otherwise lower(0) and upper(n - 1) are not read.
  bool periodic = false;
};

/// What tridiagonal_factor makes, in the memory of `Space`. It does not refer to the diagonals. Like a View, a copy
/// shares its memory.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class TridiagonalFactors {
  static_assert(detail::is_scalar<T>, "tessel::TridiagonalFactors holds float, double or Kokkos::complex");

 public:
  using memory_space = typename Space::memory_space;

  /// The rows of each system, and how many systems there are. Both are 0 until it is made.
  [[nodiscard]] int order() const { return n_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  friend struct detail::FactorsAccess;
  Kokkos::View<T*, memory_space> entries_;
  Kokkos::View<detail::u8*, memory_space> moved_;
  int n_ = 0;
  std::int64_t count_ = 0;
  bool batched_ = false;
  bool periodic_ = false;
  bool interleaved_ = false;
};

namespace detail {

/// Asserts what all calls ask of the diagonals and the status, and returns whether it holds.
template <class Exec, class Lower, class Diagonal, class Upper, class Status>
constexpr bool diagonals_fit() {
  using Traits = SystemTraits<Diagonal, 1>;
  using T = ElementOf<Diagonal>;
  constexpr bool alike = Traits::readable && Traits::template reads<Lower, 1, T> && Traits::template reads<Upper, 1, T>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(alike,
                "tessel: lower, diagonal and upper must be Views of one rank, 1 or 2, and of one type: float, double "
                "or Kokkos::complex");
  static_assert(status_fits, "tessel: status must be a writable View of int, of one rank less than the diagonals");
  static_assert(can_reach<Exec, Lower, Diagonal, Upper, Status>,
                "tessel: the execution space cannot access the diagonals or status");
  return alike && status_fits;
}

template <class T, int Batched, class Lower, class Diagonal, class Upper, class Status>
TridiagonalJob<T> tridiagonal_job(const SystemArguments<Batched>& arguments, const Lower& lower,
                                  const Diagonal& diagonal, const Upper& upper, const Status& status, bool periodic) {
  const auto middle = arguments.template take<const T>("diagonal", diagonal);
  return {arguments.count(),
          arguments.template take_rows<const T>("lower", lower, middle.rows),
          middle,
          arguments.template take_rows<const T>("upper", upper, middle.rows),
          {},
          arguments.template take_each<int>("status", status),
          periodic};
}

struct FactorsAccess {
  template <class T, class Factors>
  static StoredFactors<T> stored(const Factors& factors) {
    const i64 row_stride = factors.interleaved_ ? factors.count_ : 1;
    const i64 stride = factors.interleaved_ ? 1 : factors.n_;
    const i64 plane = factors.count_ * factors.n_;
    return {{{reinterpret_cast<T*>(factors.entries_.data()), factors.n_, StoredFactors<T>::planes, row_stride, plane},
             stride},
            {{factors.moved_.data(), factors.n_, 1, row_stride, plane}, stride}};
  }

  template <class Exec, class T, class Factors>
  static void factor(Workspace<Exec>& workspace, const TridiagonalJob<T>& job, bool batched, Factors& factors) {
    const bool partitioned = is_partitioned(job.n(), job.periodic);
    const bool interleaved = job.count > 1 && (partitioned ? job.diagonal.interleaved() : is_gpu<Exec>);
    // A copy that shares the memory would go on reading it in the old shape.
    const bool reusable =
        factors.entries_.use_count() <= 1 ||
        (factors.n_ == job.n() && factors.periodic_ == job.periodic && factors.interleaved_ == interleaved);
    Factors made = reusable ? factors : Factors();
    made.n_ = job.n();
    made.count_ = job.count;
    made.batched_ = batched;
    made.periodic_ = job.periodic;
    made.interleaved_ = interleaved;
    const auto provide = [&](auto& view, i64 size) {
      if (length(view) != size) {
        view = std::decay_t<decltype(view)>(
            Kokkos::view_alloc(workspace.exec(), Kokkos::WithoutInitializing, std::string("tessel::factors")), size);
      }
    };
    provide(made.entries_, job.count * job.n() * (partitioned ? 3 : StoredFactors<T>::planes));
    provide(made.moved_, partitioned ? 0 : job.count * job.n());
    run_call(workspace, TridiagonalCall<T>{job, nullptr, job.n() > 0 ? stored<T>(made) : StoredFactors<T>{}});
    const Factors old = std::exchange(factors, made);
    if (old.entries_.data() != nullptr && old.entries_.data() != made.entries_.data()) {
      workspace.wait();  // queued solves may still read what is freed here
    }
  }

  template <class T, int Batched, class Exec, class Factors, class B>
  static void solve(Workspace<Exec>& workspace, const Factors& factors, const B& b) {
    const SystemArguments<Batched> arguments("tridiagonal_solve", "the factorisation", factors.count_);
    const StoredFactors<T> kept = stored<T>(factors);
    const auto diagonal = [&](int j) { return kept.entries.read_only().block(0, j, factors.n_, 1); };
    const Matrices<T> sides = arguments.template take_rows<T>("b", b, factors.n_);
    if (b.size() > 0) {
      run_call(
          workspace,
          TridiagonalCall<T>{
              {factors.count_, diagonal(0), diagonal(1), diagonal(2), sides, {}, factors.periodic_}, nullptr, kept});
    }
  }

  template <class Factors>
  static bool batched(const Factors& factors) {
    return factors.batched_;
  }
};

}  // namespace detail

/// Overwrites `b`, which is n or n x k, with the solution. `status` holds an int for each system. Unless it is 0, that
/// system's `b` is overwritten with no solution. Throws std::invalid_argument if the shapes do not agree.
template <class On, class Lower, class Diagonal, class Upper, class B, class Status>
void tridiagonal_solve(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b,
                       const Status& status, const TridiagonalOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Traits = detail::SystemTraits<Diagonal, 1>;
  constexpr bool b_fits = Traits::template solves<B>;
  static_assert(
      b_fits || !Traits::readable,
      "tessel::tridiagonal_solve: b must be a writable View of the diagonals' type, of their rank or one more");
  static_assert(detail::can_reach<Exec, B>, "tessel::tridiagonal_solve: the execution space cannot access b");
  if constexpr (detail::diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && b_fits) {
    using T = detail::ScalarOn<Exec, detail::ElementOf<Diagonal>>;
    const char* const name = "tridiagonal_solve";
    const detail::SystemArguments<Traits::batched> arguments(name, "diagonal", diagonal);
    auto job = detail::tridiagonal_job<T>(arguments, lower, diagonal, upper, status, options.periodic);
    job.b = arguments.template take_rows<T>("b", b, job.n());
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::run_call(workspace, detail::TridiagonalCall<T>{job, nullptr});
  }
}

/// Makes `factors` for a matrix, or a batch, that is used again. It allocates unless `factors` last held as much.
template <class On, class Lower, class Diagonal, class Upper, class Element, class Space, class Status>
void tridiagonal_factor(On&& on, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                        TridiagonalFactors<Element, Space>& factors, const Status& status,
                        const TridiagonalOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  constexpr bool factors_fit = std::is_same_v<Element, detail::ElementOf<Diagonal>> &&
                               Kokkos::SpaceAccessibility<Exec, typename Space::memory_space>::accessible;
  static_assert(factors_fit,
                "tessel::tridiagonal_factor: factors must be of the diagonals' type, and the execution space must "
                "have access to it");
  if constexpr (detail::diagonals_fit<Exec, Lower, Diagonal, Upper, Status>() && factors_fit) {
    constexpr int batched = detail::SystemTraits<Diagonal, 1>::batched;
    const detail::SystemArguments<batched> arguments("tridiagonal_factor", "diagonal", diagonal);
    const auto job = detail::tridiagonal_job<detail::ScalarOn<Exec, Element>>(arguments, lower, diagonal, upper, status,
                                                                              options.periodic);
    arguments.require_disjoint();
    auto&& workspace = detail::workspace_of(on);
    detail::FactorsAccess::factor(workspace, job, batched != 0, factors);
  }
}

/// Overwrites `b` with the same solution as from the diagonals. It has the system's number first exactly when they had.
/// It is NaN for a system whose status was not 0. Throws std::invalid_argument if its shape does not agree.
template <class On, class Element, class Space, class B>
void tridiagonal_solve(On&& on, const TridiagonalFactors<Element, Space>& factors, const B& b) {
  using Exec = detail::SpaceOf<On>;
  using T = detail::ScalarOn<Exec, Element>;
  constexpr int rank = detail::ViewTraits<B>::rank;
  constexpr bool b_fits =
      rank >= 1 && rank <= 3 && detail::ViewTraits<B>::writable && std::is_same_v<detail::ElementOf<B>, Element>;
  static_assert(b_fits, "tessel::tridiagonal_solve: b must be a writable View of the factors' type, of rank 1 to 3");
  static_assert(
      detail::can_reach<Exec, B> && Kokkos::SpaceAccessibility<Exec, typename Space::memory_space>::accessible,
      "tessel::tridiagonal_solve: the execution space cannot access factors or b");
  if constexpr (b_fits) {
    const bool batched = detail::FactorsAccess::batched(factors);
    if (rank == (batched ? 1 : 3)) {
      detail::throw_invalid("tridiagonal_solve", "b has rank ", rank, " but the factors are of ",
                            batched ? "a batch" : "one system");
    }
    auto&& workspace = detail::workspace_of(on);
    if (batched) {
      detail::FactorsAccess::solve<T, (rank > 1 ? 1 : 0)>(workspace, factors, b);
    } else {
      detail::FactorsAccess::solve<T, (rank > 2 ? 1 : 0)>(workspace, factors, b);
    }
  }
}

/// How many elements of T the `workspace` of a team:: or thread:: solve must have, for n rows and `sides` right-hand
/// sides.
template <class T>
TESSEL_FUNCTION constexpr std::int64_t tridiagonal_workspace(std::int64_t n, std::int64_t sides = 1,
                                                             const TridiagonalOptions& options = {}) {
  return detail::group_workspace<T>(n, sides, options.periodic);
}

// Within a user's kernel, as tessel/lu/dense_in_kernel.hpp describes. `workspace` is a contiguous View that no other
// solve is using, and may hold anything. Each returns the status, or bad_arguments.
namespace team {

/// The team shares the right-hand sides, and the parts of a partitioned system.
template <class Member, class Lower, class Diagonal, class Upper, class B, class Work>
TESSEL_FUNCTION int tridiagonal_solve(const Member& member, const Lower& lower, const Diagonal& diagonal,
                                      const Upper& upper, const B& b, const Work& workspace,
                                      const TridiagonalOptions& options = {}) {
  return detail::solve_tridiagonal_by(detail::UserTeamGroup<Member>{member}, lower, diagonal, upper, b, workspace,
                                      options.periodic);
}

}  // namespace team

namespace thread {

template <class Lower, class Diagonal, class Upper, class B, class Work>
TESSEL_FUNCTION int tridiagonal_solve(const Lower& lower, const Diagonal& diagonal, const Upper& upper, const B& b,
                                      const Work& workspace, const TridiagonalOptions& options = {}) {
  return detail::solve_tridiagonal_by(detail::SingleThread(), lower, diagonal, upper, b, workspace, options.periodic);
}

}  // namespace thread
}  // namespace tessel
