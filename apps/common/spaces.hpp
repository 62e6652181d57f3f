// The execution spaces of this build, by name.
#pragma once

#include <strings.h>

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>
#include <tessel/check.hpp>

namespace tessel::app {

/// Calls visit(name, instance) for each space, Serial first.
template <class Visit>
void for_each_space(const Visit& visit) {
  visit("Serial", Kokkos::Serial());
#ifdef KOKKOS_ENABLE_OPENMP
  visit("OpenMP", Kokkos::OpenMP());
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  visit(Kokkos::DefaultExecutionSpace::name(), Kokkos::DefaultExecutionSpace());
#endif
  visit("Reference", Reference());
  visit("Reference64", Reference({/*lanes=*/64}));
}

/// Returns run(instance) for the space of this name, in any letter case.
template <class Result, class Run>
Result on_space(const std::string& name, const Run& run) {
  Result result{};
  bool found = false;
  std::string known;
  for_each_space([&](const char* space, const auto& exec) {
    known += (known.empty() ? "" : ", ") + std::string(space);
    if (strcasecmp(space, name.c_str()) == 0) {
      result = run(exec);
      found = true;
    }
  });
  if (!found) {
    throw std::invalid_argument("--space: this build has no '" + name + "'; it has " + known);
  }
  return result;
}

}  // namespace tessel::app
