// Faults between host and device, in plain Kokkos. Each has a corrected twin: the same function with `faulty` false.
// The comment `// at fault` is on the line that the report must name first.
#pragma once

#include <Kokkos_Core.hpp>
#include <map>
#include <string>

namespace planted {

struct Case {
  /// The kind of fault, or "note".
  const char* kind;
  /// Returns whether its results are right, as they are here with or without the fault, unless that is a stale copy.
  bool (*run)(bool faulty);
};

inline std::map<std::string, Case>& cases() {
  static std::map<std::string, Case> all;
  return all;
}

#define PLANTED(kind, name)                                                                    \
  bool name(bool faulty);                                                                      \
  const bool name##_is_listed = cases().emplace(#name, Case{#kind, name}).second; /* NOLINT */ \
  bool name(bool faulty)

inline constexpr int n = 64;

using Device = Kokkos::DefaultExecutionSpace;
using Ints = Kokkos::View<int*>;
using HostInts = Kokkos::View<int*, Kokkos::HostSpace>;
using Loop = Kokkos::RangePolicy<>;

/// Queues x(i) = i + 1.
template <class View>
void count_into(const View& x, const Device& exec = {}) {
  Kokkos::parallel_for(
      "count", Loop(exec, 0, n), KOKKOS_LAMBDA(int i) { x(i) = i + 1; });
}

inline Ints counted(const std::string& label) {
  Ints x(label, n);
  count_into(x);
  Kokkos::fence();
  return x;
}

inline constexpr int counted_total = n * (n + 1) / 2;

/// Waits.
inline int total_of(const Ints& x) {
  int total = 0;
  Kokkos::parallel_reduce(
      "total", n, KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); }, total);
  return total;
}

}  // namespace planted
