// Binds a check's body to each execution space that it will run on. `Outputs` is tessel::Outputs.
#pragma once

#include <string>
#include <tessel/detail/check/blind_spot.hpp>
#include <tessel/detail/check/kokkos_events.hpp>
#include <tessel/detail/check/view_copies.hpp>
#include <type_traits>
#include <vector>

namespace tessel::detail::check {

template <class Exec, class Outputs, class Body>
std::vector<Output> outputs_on(Body& body) {
  Exec exec;
  Outputs outputs;
  body(exec, outputs);
  Kokkos::fence();
  return OutputsAccess::take(outputs);
}

/// Adds Exec, unless the plan has it or the body does not take it.
template <class Exec, class Outputs, class Body>
void add_real_space(Plan& plan, [[maybe_unused]] Body& body) {
  if constexpr (std::is_invocable_v<Body&, Exec&, Outputs&>) {
    if (plan.real_spaces.empty() || plan.real_spaces.back().name != Exec::name()) {
      plan.real_spaces.push_back({Exec::name(), [&body] { return outputs_on<Exec, Outputs>(body); }});
    }
  }
}

template <class Watched, class Outputs, class Body>
Plan plan_of(const std::string& name, Body& body, const CheckOptions& options) {
  Plan plan{name, options, [&body] { return outputs_on<Watched, Outputs>(body); }, {}, atomics_blind_spot()};
#ifdef KOKKOS_ENABLE_SERIAL
  add_real_space<Kokkos::Serial, Outputs>(plan, body);
#endif
  add_real_space<Kokkos::DefaultHostExecutionSpace, Outputs>(plan, body);
  add_real_space<Kokkos::DefaultExecutionSpace, Outputs>(plan, body);
  return plan;
}

}  // namespace tessel::detail::check
