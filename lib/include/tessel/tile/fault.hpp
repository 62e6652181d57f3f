// How a kernel reports bad data.
#pragma once

#include <tessel/core/error.hpp>
#include <tessel/tile/atomics.hpp>

namespace tessel::detail {

/// Keeps an earlier kernel's fault, which may be the cause of this one. A kernel reports one kind of fault, so its own
/// threads need not take turns.
TESSEL_FUNCTION void report_fault(FaultRecord* record, DataFault fault) {
  if (load_relaxed(&record->first) == 0 && load_relaxed(&record->count_wraps) == 0) {
    store_relaxed(&record->first, static_cast<int>(fault));
  }
}

}  // namespace tessel::detail
