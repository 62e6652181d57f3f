// Where a kernel whose output has an unknown length puts that length.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_integers.hpp>

namespace tessel::detail {

struct Tally {
  /// Rows that the output has room for.
  i64 capacity;
  AnyIntegers count;
  /// Null if there is room for every row.
  FaultRecord* faults;

  /// How many of `rows`, which follow `before` others, are written.
  TESSEL_FUNCTION int room(i64 before, int rows) const {
    return static_cast<int>(max<i64>(0, min<i64>(rows, capacity - before)));
  }

  TESSEL_FUNCTION void finish(i64 total) const {
    count.set(0, min(total, capacity));
    if (faults != nullptr && total > capacity) {
      report_fault(faults, DataFault::short_output);
    }
  }
};

}  // namespace tessel::detail
