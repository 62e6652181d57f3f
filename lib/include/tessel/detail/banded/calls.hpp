// The calls of tessel/banded.hpp, under LAPACK's names. Each checks its arguments, and makes a job of them.
#pragma once

#include <tessel/detail/banded/gpu.hpp>
#include <tessel/detail/banded/storage.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/lu/arguments.hpp>

namespace tessel::detail::banded {

template <class On, class Storage, class Pivots, class Status>
void gbtrf(On& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots, const Status& status,
           bool pivoting) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Storage, 2>;
  constexpr bool pivots_fit = Traits::template writes<Pivots, 1, int>;
  constexpr bool ints_fit = pivots_fit && Traits::template writes<Status, 0, int>;
  static_assert(
      Traits::writable,
      "tessel::banded_factor: band must be a writable View of float, double or Kokkos::complex, of rank 2 or 3");
  static_assert(
      ints_fit,
      "tessel::banded_factor: pivots and status must be writable Views of int, of one and two ranks less than band");
  static_assert(can_reach<Exec, Storage, Pivots, Status>,
                "tessel::banded_factor: the execution space cannot access band, pivots or status");
  if constexpr (Traits::writable && ints_fit) {
    using T = lu::ScalarOn<Exec, ElementOf<Storage>>;
    const char* const name = "banded_factor";
    const lu::SystemArguments<Traits::batched> arguments(name, "band", band);
    const lu::Band widths{lower_width, upper_width};
    const auto a = checked_band(name, arguments.template take<T>("band", band), widths);
    const lu::FactorJob<T> job{arguments.count(),
                               a,
                               arguments.template take_pivots<int>(pivots, a),
                               arguments.template take_each<int>("status", status),
                               pivoting,
                               widths};
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    if constexpr (is_gpu<Exec>) {
      gpu_banded_factor(workspace.exec(), job);
    } else {
      CpuTeamsOn<Exec> teams(workspace);
      cpu_banded_factor(teams, job);
    }
  }
}

template <class On, class Storage, class Pivots, class B>
void gbtrs(On& on, const Storage& band, int lower_width, int upper_width, const Pivots& pivots, const B& b) {
  using Exec = SpaceOf<On>;
  using Traits = lu::SystemTraits<Storage, 2>;
  constexpr bool factors_fit = Traits::readable && Traits::template reads<Pivots, 1, int>;
  static_assert(factors_fit, "tessel::banded_solve: band and pivots must be as banded_factor takes them");
  static_assert(Traits::template solves<B>,
                "tessel::banded_solve: b must be a writable View of band's type, of band's rank or one less");
  static_assert(can_reach<Exec, Storage, Pivots, B>,
                "tessel::banded_solve: the execution space cannot access band, pivots or b");
  if constexpr (factors_fit && Traits::template solves<B>) {
    using T = lu::ScalarOn<Exec, ElementOf<Storage>>;
    const char* const name = "banded_solve";
    const lu::SystemArguments<Traits::batched> arguments(name, "band", band);
    const lu::Band widths{lower_width, upper_width};
    const auto a = checked_band(name, arguments.template take<const T>("band", band), widths);
    const auto sides = arguments.template take_rows<T>("b", b, a.rows);
    const auto rows = arguments.template take_pivots<const int>(pivots, a);
    arguments.require_disjoint();
    auto&& workspace = workspace_of(on);
    const lu::SubstituteJob<T> job{
        arguments.count(), a, rows, sides, {}, lu::validate_pivots(workspace, arguments.count(), rows), false, widths};
    if constexpr (is_gpu<Exec>) {
      gpu_banded_substitute(workspace.exec(), job);
    } else {
      CpuTeamsOn<Exec> teams(workspace);
      cpu_banded_substitute(teams, job);
    }
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::banded
