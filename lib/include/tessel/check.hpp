// tessel::check, which finds faults in Kokkos kernels with no GPU, and the Reference space that it runs them on. Link
// Tessel::check, or Tessel::reference for the space alone.
//
// Include this before any template that runs a nested loop on Reference: a qualified call such as
// Kokkos::TeamThreadRange(...) sees only the overloads declared above it.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/check/matchers.hpp>
#include <tessel/check/options.hpp>
#include <tessel/check/outputs.hpp>
#include <tessel/check/reference.hpp>
#include <tessel/check/report.hpp>
#include <tessel/detail/check/kokkos_kernels.hpp>
#include <tessel/detail/check/plan.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/reference/team_helpers.hpp>
#include <tessel/version.hpp>
#include <type_traits>

namespace tessel {

/// Calls body(exec, outputs) several times on Reference, and watches every load, store, atomic and barrier of the
/// kernels that it runs there. If all is well, calls it on each real space that it takes, and compares the outputs.
///
/// The body makes its Views itself, or copies them with tessel::mirror. An exception from it on Reference reaches the
/// caller, unless a fault came first. A real space that stalls or crashes cannot be recovered: the report then goes to
/// standard error and the process ends. One check runs at a time.
template <class Body>
[[nodiscard]] Report check(const std::string& name, Body&& body, const CheckOptions& options = {}) {
  static_assert(std::is_invocable_v<Body&, Reference&, Outputs&>,
                "tessel::check: the body must take (auto exec, tessel::Outputs& out)");
  const detail::ProfilingRegion region("tessel::check");
  const detail::check::KokkosEvents events;
  return detail::check::run(detail::check::plan_of<Reference, Outputs>(name, body, options));
}

}  // namespace tessel
