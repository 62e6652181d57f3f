// Writes the counts of all ranks to the caller's output.
#pragma once

#include <tessel/histogram/table.hpp>
#include <tessel/tile/fault.hpp>
#include <tessel/tile/map.hpp>

namespace tessel::detail::ranks {

struct StoreCounts {
  const u64* totals;
  Table output;
  bool accumulate;

  TESSEL_FUNCTION u64 read(i64 i) const { return totals[i]; }
  TESSEL_FUNCTION void write(i64 i, u64 total) const {
    output.element_bytes == 8 ? store<u64>(i, total) : store<u32>(i, total);
  }

  template <class Count>
  TESSEL_FUNCTION void store(i64 i, u64 total) const {
    auto& count = output.at<Count>(i);
    count = static_cast<Count>(accumulate ? count + total : total);
  }
};

/// Reports the counts that a store would take past their type's largest value.
struct CheckCounts {
  StoreCounts store;
  FaultRecord* faults;

  TESSEL_FUNCTION bool read(i64 i) const { return store.totals[i] <= store.output.headroom(i); }
  TESSEL_FUNCTION void write(i64 /*i*/, bool good) const {
    if (!good) {
      report_fault(faults, DataFault::count_overflow);
    }
  }
};

template <class Exec>
void check_counts(Workspace<Exec>& workspace, const StoreCounts& store) {
  map_indices(workspace, "tessel::mpi::check", store.output.size, CheckCounts{store, workspace.fault_record()});
}

template <class Exec>
void store_counts(Workspace<Exec>& workspace, const StoreCounts& store) {
  map_indices(workspace, "tessel::mpi::store", store.output.size, store);
}

}  // namespace tessel::detail::ranks
