// How a kernel learns whether a call's offsets or indices are valid. It needs no Kokkos.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_integers.hpp>

namespace tessel::detail {

/// What the integers must be: each in [least, most], and in ascending order if that is asked.
struct IntegerLimits {
  i64 least;
  i64 most;
  bool ascending;
};

template <class Integers>
struct IsWithinLimits {
  Integers integers;
  IntegerLimits limits;

  TESSEL_FUNCTION bool operator()(i64 i) const {
    const i64 value = integers[i];
    const bool descends = integers.is_less(i, limits.ascending && i > 0 ? i - 1 : i);
    return all_hold(value >= limits.least, value <= limits.most, !descends);
  }
};

/// A GPU's team tests up to this many integers sooner than the host can launch a kernel for them.
inline i64 most_validated_in_team(const AnyIntegers& integers) { return integers.are_ints() ? 8192 : 2048; }

/// Whether is_valid(i) for each of a thread's share of [0, n). It has no branch between the loads of a batch.
template <int InFlight, class Team, class IsValid>
TESSEL_FUNCTION bool holds_in_thread(const Team& team, int n, const IsValid& is_valid) {
  bool valid = true;
  TESSEL_UNROLL_BY(1)
  for (int first = team.rank(); first < n; first += InFlight * Team::threads) {
    TESSEL_UNROLL
    for (int j = 0; j < InFlight; ++j) {
      valid &= is_valid(min(first + j * Team::threads, n - 1));
    }
  }
  return valid;
}

/// Whether it holds for all threads of a team. `found_bad` is in scratch.
template <class Team>
TESSEL_FUNCTION bool holds_in_team(const Team& team, bool valid, u32& found_bad) {
  if (team.rank() == 0) {
    found_bad = 0;
  }
  team.barrier();  // the flag is zero before it is set
  if (!valid) {
    store_relaxed(&found_bad, 1U);
  }
  team.barrier();  // all decide alike
  return found_bad == 0;
}

/// Integers that are valid unless a kernel has set a flag, or that each team of the kernel that needs them tests
/// itself.
struct IntegerTest {
  const int* error_flag = nullptr;
  IsWithinLimits<AnyIntegers> is_valid = {};
  int n = 0;
  DataFault fault = DataFault::none;
  FaultRecord* faults = nullptr;

  [[nodiscard]] bool passed() const { return error_flag == nullptr || *error_flag == 0; }

  template <class Team>
  TESSEL_FUNCTION bool passes(const Team& team, u32& found_bad) const {
    if (n == 0) {
      return error_flag == nullptr || *error_flag == 0;
    }
    const IsWithinLimits<ContiguousInts> of_ints{{static_cast<const int*>(is_valid.integers.data)}, is_valid.limits};
    const bool valid = holds_in_team(
        team,
        is_valid.integers.are_ints() ? holds_in_thread<8>(team, n, of_ints) : holds_in_thread<2>(team, n, is_valid),
        found_bad);
    if (!valid && team.rank() == 0) {
      report_fault(faults, fault);
    }
    return valid;
  }
};

}  // namespace tessel::detail
