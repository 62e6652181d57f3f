// tessel::check, which finds faults in Kokkos kernels with no GPU, and the Reference space that it runs them on. Link
// Tessel::check, or Tessel::reference for the space alone.
//
// Include this before any template that runs a nested loop on Reference: a qualified call such as
// Kokkos::TeamThreadRange(...) sees only the overloads declared above it.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/check/matchers.hpp>
#include <tessel/check/reference.hpp>
#include <tessel/check/report.hpp>
#include <tessel/detail/check/kokkos_events.hpp>
#include <tessel/detail/check/view_copies.hpp>
#include <tessel/detail/reference/containers.hpp>
#include <tessel/detail/reference/lanes.hpp>
#include <tessel/detail/reference/nested.hpp>
#include <tessel/detail/reference/parallel_for.hpp>
#include <tessel/detail/reference/parallel_reduce.hpp>
#include <tessel/detail/reference/parallel_scan.hpp>
#include <type_traits>
#include <vector>

namespace tessel {
namespace detail::checker {

template <class Exec, class Body>
std::vector<Output> outputs_on(Body& body) {
  Exec exec;
  Outputs outputs;
  body(exec, outputs);
  Kokkos::fence();
  return OutputsAccess::take(outputs);
}

/// Adds Exec, unless the plan has it or the body does not take it.
template <class Exec, class Body>
void add_real_space(Plan& plan, [[maybe_unused]] Body& body) {
  if constexpr (std::is_invocable_v<Body&, Exec&, Outputs&>) {
    if (plan.real_spaces.empty() || plan.real_spaces.back().name != Exec::name()) {
      plan.real_spaces.push_back({Exec::name(), [&body] { return outputs_on<Exec>(body); }});
    }
  }
}

}  // namespace detail::checker

/// Calls body(exec, outputs) several times on Reference, and watches every load, store, atomic and barrier of the
/// kernels that it runs there. If all is well, calls it on each real space that it takes, and compares the outputs.
///
/// The body makes its Views itself, or copies them with tessel::mirror. An exception from it on Reference reaches the
/// caller, unless a fault came first. A real space that stalls or crashes cannot be recovered: the report then goes to
/// standard error and the process ends. One check runs at a time.
template <class Body>
[[nodiscard]] Report check(const std::string& name, Body&& body, const CheckOptions& options = {}) {
  namespace checker = detail::checker;
  static_assert(std::is_invocable_v<Body&, Reference&, Outputs&>,
                "tessel::check: the body must take (auto exec, tessel::Outputs& out)");
  checker::Plan plan{
      name, options, [&body] { return checker::outputs_on<Reference>(body); }, {}, checker::atomics_blind_spot()};
#ifdef KOKKOS_ENABLE_SERIAL
  checker::add_real_space<Kokkos::Serial>(plan, body);
#endif
  checker::add_real_space<Kokkos::DefaultHostExecutionSpace>(plan, body);
  checker::add_real_space<Kokkos::DefaultExecutionSpace>(plan, body);
  const checker::KokkosEvents events;
  return checker::run(plan);
}

}  // namespace tessel
