// How a kernel learns whether a call's offsets or indices are valid. It needs no Kokkos.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/team/shared_test.hpp>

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

/// Whether is_valid(i) for each of a thread's share of [begin, end). It has no branch between the loads of a batch.
template <int InFlight, class Team, class IsValid>
TESSEL_FUNCTION bool holds_in_thread(const Team& team, int begin, int end, const IsValid& is_valid) {
  bool valid = true;
  TESSEL_UNROLL_BY(1)
  for (int first = begin + team.rank(); first < end; first += InFlight * Team::threads) {
    TESSEL_UNROLL
    for (int j = 0; j < InFlight; ++j) {
      valid &= is_valid(min(first + j * Team::threads, end - 1));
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

/// Integers that are valid unless a kernel has set a flag, or that the kernel that needs them tests: each team all of
/// them, or the teams together.
struct IntegerTest {
  const int* error_flag = nullptr;
  IsWithinLimits<AnyIntegers> is_valid = {};
  int n = 0;
  DataFault fault = DataFault::none;
  FaultRecord* faults = nullptr;
  SharedTest shared = {};
  /// Those of the flag that mean a fault.
  int fault_bits = -1;

  TESSEL_FUNCTION bool passed() const { return error_flag == nullptr || (*error_flag & fault_bits) == 0; }

  /// `word` is in scratch.
  template <class Team>
  TESSEL_FUNCTION bool passes(const Team& team, u32& word) const {
    return n == 0 ? passed() : reported(team, holds_in_team(team, holds_between(team, 0, n), word));
  }

  /// The same, for a kernel that launch_with_test has launched.
  template <class Team>
  TESSEL_FUNCTION bool passes_together(const Team& team, u32& word) const {
    if (shared.flag == nullptr) {
      return passes(team, word);
    }
    return reported(team, shared.findings(team, n, word, [&](int begin, int end) {
      return holds_between(team, begin, end) ? 0 : +SharedTest::fault;
    }) == 0);
  }

 private:
  template <class Team>
  TESSEL_FUNCTION bool holds_between(const Team& team, int begin, int end) const {
    const IsWithinLimits<ContiguousInts> of_ints{{static_cast<const int*>(is_valid.integers.data)}, is_valid.limits};
    return is_valid.integers.are_ints() ? holds_in_thread<8>(team, begin, end, of_ints)
                                        : holds_in_thread<2>(team, begin, end, is_valid);
  }

  template <class Team>
  TESSEL_FUNCTION bool reported(const Team& team, bool valid) const {
    if (!valid && team.launch_rank() == 0) {
      report_fault(faults, fault);
    }
    return valid;
  }
};

}  // namespace tessel::detail
