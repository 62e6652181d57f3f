// Validates a call's offsets, indices or pivots on the device, before the call's other kernels trust them.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/integer_test.hpp>

namespace tessel::detail {

/// IsWithinLimits for a block of contiguous indices, which a CPU tests in vectors.
struct BlockIsWithinLimits {
  static constexpr int size = 256;
  /// A thread is worth waking for so many.
  static constexpr int least_blocks = 64;
  const int* integers;
  i64 n;
  int most;
  int least = 0;
  bool ascending = false;

  TESSEL_FUNCTION bool operator()(i64 block) const {
    const i64 end = min(n, (block + 1) * size);
    int outside = integers[block * size] < least || integers[end - 1] > most ? 1 : 0;  // enough if they ascend
    for (i64 i = ascending ? end : block * size; i < end; ++i) {
      outside |= (integers[i] < least ? 1 : 0) | (integers[i] > most ? 1 : 0);
    }
    for (i64 i = ascending ? max<i64>(block * size, 1) : end; i < end; ++i) {
      outside |= integers[i] < integers[i - 1] ? 1 : 0;
    }
    return outside == 0;
  }
};

template <class IsValid>
struct Validate {
  IsValid is_valid;
  DataFault fault;
  FaultRecord* faults;
  int* error_flag;
  /// If not null, the first step zeroes it.
  int* stale_flag;

  TESSEL_FUNCTION bool read(i64 i) const { return is_valid(i); }
  TESSEL_FUNCTION void write(i64 i, bool valid) const {
    if (i == 0 && stale_flag != nullptr) {
      *stale_flag = 0;
    }
    if (!valid) {
      report_fault(faults, fault);
      store_relaxed(error_flag, 1);
    }
  }
};

/// `validate`, but the flag is not cleared first: for a second test, or a call that does not read the flag.
template <class Exec, class IsValid>
void validate_more(Workspace<Exec>& workspace, const char* label, i64 n, const IsValid& is_valid, DataFault fault,
                   i64 cpu_grain = light_cpu_grain) {
  for_each_index(workspace, label, n,
                 Validate<IsValid>{is_valid, fault, workspace.fault_record(), workspace.error_flag(), nullptr},
                 cpu_grain);
}

/// Reports `fault` unless is_valid(i) for each i in [0, n). Returns the error flag, which later kernels of the call
/// read: if it is not zero, they must do nothing.
template <class Exec, class IsValid>
const int* validate(Workspace<Exec>& workspace, const char* label, i64 n, const IsValid& is_valid, DataFault fault,
                    i64 cpu_grain = light_cpu_grain) {
  return workspace.with_fresh_flag([&](auto* flag, auto* stale) {
    if (n > 0) {
      for_each_index(workspace, label, n, Validate<IsValid>{is_valid, fault, workspace.fault_record(), flag, stale},
                     cpu_grain);
    } else {
      for_each_index(workspace, label, 1, Zero<int>{{stale}});
    }
  });
}

template <class Exec>
const int* validate_integers(Workspace<Exec>& workspace, const AnyIntegers& integers, i64 n,
                             const IntegerLimits& limits, DataFault fault) {
  const char* const label = "tessel::validate::integers";
  if constexpr (!is_gpu<Exec>) {
    if (integers.are_ints() && limits.least <= 0 && limits.most >= -1) {
      const BlockIsWithinLimits block{static_cast<const int*>(integers.data), n,
                                      static_cast<int>(min<i64>(limits.most, INT32_MAX)),
                                      static_cast<int>(max<i64>(limits.least, INT32_MIN)), limits.ascending};
      return validate(workspace, label, ceil_div(n, BlockIsWithinLimits::size), block, fault,
                      BlockIsWithinLimits::least_blocks);
    }
  } else if (integers.are_ints()) {
    return validate(workspace, label, n,
                    IsWithinLimits<ContiguousInts>{{static_cast<const int*>(integers.data)}, limits}, fault);
  }
  return validate(workspace, label, n, IsWithinLimits<AnyIntegers>{integers, limits}, fault);
}

/// For a call whose next kernel is sure to run, and asks the result whether it `passes`; or, if `together`, goes
/// through launch_with_test.
template <class Exec>
IntegerTest test_integers(Workspace<Exec>& workspace, const AnyIntegers& integers, i64 n, const IntegerLimits& limits,
                          DataFault fault, bool together = false) {
  if (is_gpu<Exec> && n <= (together ? SharedTest::most_items : most_validated_in_team(integers))) {
    return {nullptr, {integers, limits}, static_cast<int>(n), fault, workspace.fault_record()};
  }
  return {validate_integers(workspace, integers, n, limits, fault)};
}

/// Has launch(test) queue the kernel, and returns the test for those after it.
template <class Exec, class Launch>
IntegerTest launch_with_test(Workspace<Exec>& workspace, IntegerTest test, const Launch& launch) {
  if (test.n <= most_validated_in_team(test.is_valid.integers)) {
    launch(test);
    return test;
  }
  IntegerTest later{workspace.with_fresh_flag([&](auto* flag, auto* stale) {
    test.shared = {flag, stale, device_of(workspace.exec()).sms * SharedTest::shares_per_sm};
    launch(test);
  })};
  later.fault_bits = SharedTest::fault;
  return later;
}

}  // namespace tessel::detail
