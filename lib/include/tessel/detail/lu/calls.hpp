// The calls of tessel/lu.hpp, under LAPACK's names where it has one. Each checks its arguments, and makes a job of
// them.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/lu/from_factors.hpp>
#include <tessel/detail/lu/one_norm.hpp>

namespace tessel::detail::lu {

/// Asserts what both forms of lu_condition ask of the factors and the norm, and returns whether it holds.
template <class Exec, class A, class Norm>
constexpr bool condition_inputs_fit() {
  using Traits = SystemTraits<A, 2>;
  constexpr bool norm_fits =
      Traits::template reads<Norm, 0, RealOf<ElementOf<A>>> || (Traits::batched == 0 && is_number<Norm>);
  static_assert(Traits::readable,
                "tessel::lu_condition: a must be a View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(norm_fits || !Traits::readable,
                "tessel::lu_condition: norm must be a View of a's real type, of two ranks less than a, or for one "
                "matrix a number");
  static_assert(can_reach<Exec, A, Norm>, "tessel::lu_condition: the execution space cannot access a or norm");
  return Traits::readable && norm_fits;
}

/// All but the results.
template <class T, int Batched, class A, class Norm>
ConditionJob<T> condition_job(const SystemArguments<Batched>& arguments, const A& a, const Norm& norm) {
  const auto factors = arguments.template take_square<const T>("a", a);
  if constexpr (is_number<Norm>) {
    const auto value = static_cast<double>(norm);
    if (!is_nan(value) && value < 0) {
      throw_invalid("lu_condition", "norm is ", value, ", but may not be negative");
    }
    return {1, factors, {}, value, {}};
  } else {
    return {arguments.count(), factors, arguments.template take_each<const RealOf<T>>("norm", norm), 0, {}};
  }
}

template <class On, class A, class Pivots, class Status>
void getrf(On& on, const A& a, const Pivots& pivots, const Status& status, bool pivoting) {
  using Exec = SpaceOf<On>;
  using Traits = SystemTraits<A, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(Traits::writable,
                "tessel::lu_factor: a must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(pivots_fit, "tessel::lu_factor: pivots must be a writable View of int, of one rank less than a");
  static_assert(status_fits, "tessel::lu_factor: status must be a writable View of int, of two ranks less than a");
  static_assert(can_reach<Exec, A, Pivots, Status>,
                "tessel::lu_factor: the execution space cannot access a, pivots or status");
  if constexpr (Traits::writable && pivots_fit && status_fits) {
    using T = ScalarOn<Exec, ElementOf<A>>;
    const SystemArguments<Traits::batched> arguments("lu_factor", "a", a);
    const auto matrices = arguments.template take<T>("a", a);
    const FactorJob<T> job{arguments.count(), matrices, arguments.template take_pivots<int>(pivots, matrices),
                           arguments.template take_each<int>("status", status), pivoting};
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_factor_and_solve(workspace, job);
  }
}

template <class On, class A, class Pivots, class B>
void getrs(On& on, const A& a, const Pivots& pivots, const B& b, Transposition how) {
  using Exec = SpaceOf<On>;
  using Traits = SystemTraits<A, 2>;
  constexpr bool pivots_fit = Traits::template reads<Pivots, 1, int>;
  static_assert(Traits::readable,
                "tessel::lu_solve: a must be a View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(pivots_fit, "tessel::lu_solve: pivots must be a View of int, of one rank less than a");
  static_assert(Traits::template solves<B>,
                "tessel::lu_solve: b must be a writable View of a's type, of a's rank or one less");
  static_assert(can_reach<Exec, A, Pivots, B>, "tessel::lu_solve: the execution space cannot access a, pivots or b");
  if constexpr (Traits::readable && pivots_fit && Traits::template solves<B>) {
    using T = ScalarOn<Exec, ElementOf<A>>;
    const SystemArguments<Traits::batched> arguments("lu_solve", "a", a);
    const auto factors = arguments.template take_square<const T>("a", a);
    const auto sides = arguments.template take_rows<T>("b", b, factors.rows);
    const auto rows = arguments.template take_pivots<const int>(pivots, factors);
    arguments.require_disjoint();

    auto&& workspace = workspace_of(on);

    const SubstituteJob<T> job{arguments.count(),
                               how.transposed ? factors.transposed() : factors,
                               rows,
                               sides,
                               {},
                               validate_pivots(workspace, arguments.count(), rows),
                               how.transposed};
    const auto conjugate_b = [&] {
      if constexpr (!is_real<T>) {
        using Element = ElementOf<A>;
        for_each_index(workspace, "tessel::lu::conjugate", how.conjugated ? b.size() : 0,
                       Conjugate<Element>{job.count, matrices<Element, Traits::batched>(b), job.error_flag});
      }
    };
    if (how.conjugated) {
      prepare_substitute(workspace, job);
    }
    conjugate_b();
    run_substitute(workspace, job);
    conjugate_b();
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class A, class B, class Status>
void gesv(On& on, const A& a, const B& b, const Status& status, bool pivoting) {
  using Exec = SpaceOf<On>;
  using Traits = SystemTraits<A, 2>;
  constexpr bool status_fits = Traits::template writes<Status, 0, int>;
  static_assert(Traits::writable,
                "tessel::solve: a must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(Traits::template solves<B>,
                "tessel::solve: b must be a writable View of a's type, of a's rank or one less");
  static_assert(status_fits, "tessel::solve: status must be a writable View of int, of two ranks less than a");
  static_assert(can_reach<Exec, A, B, Status>, "tessel::solve: the execution space cannot access a, b or status");
  if constexpr (Traits::writable && Traits::template solves<B> && status_fits) {
    using T = ScalarOn<Exec, ElementOf<A>>;
    const SystemArguments<Traits::batched> arguments("solve", "a", a);
    const auto matrices = arguments.template take_square<T>("a", a);
    const auto sides = arguments.template take_rows<T>("b", b, matrices.rows);
    const FactorJob<T> job{
        arguments.count(), matrices, {}, arguments.template take_each<int>("status", status), pivoting};
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_factor_and_solve(workspace, job, sides);
  }
}

template <class On, class A, class L, class U>
void unpack(On& on, const A& a, const L& l, const U& u) {
  using Traits = SystemTraits<A, 2>;
  using T = ElementOf<A>;
  constexpr bool fit = Traits::readable && Traits::template writes<L, 2, T> && Traits::template writes<U, 2, T>;
  static_assert(fit,
                "tessel::lu_unpack: a, l and u must be Views of one type and of rank 2 or 3, and l and u writable");
  static_assert(can_reach<SpaceOf<On>, A, L, U>, "tessel::lu_unpack: the execution space cannot access a, l or u");
  if constexpr (fit) {
    const SystemArguments<Traits::batched> arguments("lu_unpack", "a", a);
    const Unpack<T> step{arguments.count(), arguments.template take<const T>("a", a),
                         arguments.template take<T>("l", l), arguments.template take<T>("u", u)};
    const int steps = min(step.a.rows, step.a.cols);
    if (step.l.rows != step.a.rows || step.l.cols != steps || step.u.rows != steps || step.u.cols != step.a.cols) {
      throw_invalid("lu_unpack", "l is ", step.l.rows, " x ", step.l.cols, " and u is ", step.u.rows, " x ",
                    step.u.cols, ", but they must be ", step.a.rows, " x ", steps, " and ", steps, " x ", step.a.cols);
    }
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    if constexpr (!is_gpu<SpaceOf<On>>) {
      if (const UnpackLine<T> line{step, step.a[0].col_stride == 1}; line.by_rows || step.a[0].row_stride == 1) {
        for_each_index(workspace, "tessel::lu::unpack", step.count * line.lines(), line,
                       1 + light_cpu_grain / max(line.length(), 1));
        return;
      }
    }
    for_each_index(workspace, "tessel::lu::unpack", a.size(), step);
  }
}

template <class On, class A, class Pivots, class Sign, class Log>
void log_determinant(On& on, const A& a, const Pivots& pivots, const Sign& sign, const Log& log_magnitude) {
  using Traits = SystemTraits<A, 2>;
  using T = ElementOf<A>;
  constexpr bool inputs_fit = Traits::readable && Traits::template reads<Pivots, 1, int>;
  static_assert(inputs_fit, "tessel::lu_log_determinant: a and pivots must be as lu_factor takes them");
  static_assert(can_reach<SpaceOf<On>, A, Pivots, Sign, Log>,
                "tessel::lu_log_determinant: the execution space cannot access a, pivots, sign or log_magnitude");
  if constexpr (inputs_fit) {
    using Real = RealOf<T>;
    constexpr bool sign_fits = Traits::template writes<Sign, 0, T>;
    static_assert(sign_fits && Traits::template writes<Log, 0, Real>,
                  "tessel::lu_log_determinant: sign and log_magnitude must be writable Views of two ranks less than a, "
                  "of a's type and of its real type");
    const SystemArguments<Traits::batched> arguments("lu_log_determinant", "a", a);
    const auto factors = arguments.template take_square<const T>("a", a);
    const LogDeterminant<T> step{factors, arguments.template take_pivots<const int>(pivots, factors),
                                 arguments.template take_each<T>("sign", sign),
                                 arguments.template take_each<Real>("log_magnitude", log_magnitude)};
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    for_each_index<tuning::ItemLoop<>>(workspace, "tessel::lu::determinant", arguments.count(), step,
                                       tuning::cpu::light_grain(factors.rows + 8));
  }
}

template <class On, class A, class Norm>
void lange(On& on, const A& a, const Norm& norm) {
  using Traits = SystemTraits<A, 2>;
  using T = ElementOf<A>;
  constexpr bool norm_fits = Traits::template writes<Norm, 0, RealOf<T>>;
  static_assert(Traits::readable,
                "tessel::one_norm: a must be a View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(norm_fits || !Traits::readable,
                "tessel::one_norm: norm must be a writable View of a's real type, of two ranks less than a");
  static_assert(can_reach<SpaceOf<On>, A, Norm>, "tessel::one_norm: the execution space cannot access a or norm");
  if constexpr (Traits::readable && norm_fits) {
    const SystemArguments<Traits::batched> arguments("one_norm", "a", a);
    const auto matrices = arguments.template take<const T>("a", a);
    const auto norms = arguments.template take_each<RealOf<T>>("norm", norm);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_one_norm(workspace, arguments.count(), matrices, norms);
  }
}

template <class On, class A>
RealOf<ElementOf<A>> lange(On& on, const A& a) {
  using Traits = SystemTraits<A, 2>;
  constexpr bool fits = Traits::readable && Traits::batched == 0;
  static_assert(fits,
                "tessel::one_norm: to return the norm, a must be a rank-2 View of float, double or Kokkos::complex");
  static_assert(can_reach<SpaceOf<On>, A>, "tessel::one_norm: the execution space cannot access a");
  if constexpr (fits) {
    const auto matrix = SystemArguments<0>("one_norm", "a", a).take<const ElementOf<A>>("a", a);
    auto&& workspace = workspace_of(on);
    return wait_for(workspace, run_one_norm(workspace, 1, matrix, {}));
  } else {
    return {};
  }
}

template <class On, class A, class Norm, class Rcond>
void gecon(On& on, const A& a, const Norm& norm, const Rcond& rcond) {
  using Exec = SpaceOf<On>;
  using Traits = SystemTraits<A, 2>;
  using Real = RealOf<ElementOf<A>>;
  constexpr bool rcond_fits = Traits::template writes<Rcond, 0, Real>;
  static_assert(rcond_fits || !Traits::readable,
                "tessel::lu_condition: rcond must be a writable View of a's real type, of two ranks less than a");
  static_assert(can_reach<Exec, Rcond>, "tessel::lu_condition: the execution space cannot access rcond");
  if constexpr (condition_inputs_fit<Exec, A, Norm>() && rcond_fits) {
    const SystemArguments<Traits::batched> arguments("lu_condition", "a", a);
    auto job = condition_job<ScalarOn<Exec, ElementOf<A>>>(arguments, a, norm);
    job.results = arguments.template take_each<Real>("rcond", rcond);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    run_condition(workspace, job);
  }
}

template <class On, class A, class Norm>
RealOf<ElementOf<A>> gecon(On& on, const A& a, const Norm& norm) {
  using Exec = SpaceOf<On>;
  constexpr bool single = SystemTraits<A, 2>::batched == 0;
  static_assert(single, "tessel::lu_condition: a batch needs a View for its results");
  if constexpr (condition_inputs_fit<Exec, A, Norm>() && single) {
    const SystemArguments<0> arguments("lu_condition", "a", a);
    const auto job = condition_job<ScalarOn<Exec, ElementOf<A>>>(arguments, a, norm);
    auto&& workspace = workspace_of(on);
    return wait_for(workspace, run_condition(workspace, job));
  } else {
    return {};
  }
}

}  // namespace tessel::detail::lu
