// How a kernel reports bad data, or stops at a bad argument.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/error.hpp>

namespace tessel::detail {

/// Keeps an earlier kernel's fault, which may be the cause of this one. If one kernel meets two kinds, either will do,
/// so its own threads need not take turns.
TESSEL_FUNCTION void report_fault(FaultRecord* record, DataFault fault) {
  if (load_relaxed(&record->first) == 0 && load_relaxed(&record->count_wraps) == 0) {
    store_relaxed(&record->first, static_cast<int>(fault));
  }
}

/// For a function that runs in a user's kernel, and has no way to return an error. On a device it stops the kernel.
TESSEL_FUNCTION void fail_in_kernel([[maybe_unused]] const char* function, [[maybe_unused]] const char* reason) {
#if TESSEL_HOST_PASS
  throw_invalid(function, reason);
#elif defined(__CUDA_ARCH__)
  __trap();
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_trap();
#endif
}

}  // namespace tessel::detail
