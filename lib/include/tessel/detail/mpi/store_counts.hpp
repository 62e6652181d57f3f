// Writes the counts of all ranks to the caller's output.
#pragma once

#include <tessel/detail/histogram/table.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel::detail::mpi {

struct StoreCounts {
  const u64* totals;
  histogram::Table output;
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

struct CountFits {
  StoreCounts store;

  TESSEL_FUNCTION bool operator()(i64 i) const { return store.totals[i] <= store.output.headroom(i); }
};

/// Reports the counts that a store would take past their type's largest value.
template <class Exec>
void check_counts(Workspace<Exec>& workspace, const StoreCounts& store) {
  validate_more(workspace, "tessel::mpi::check", store.output.size, CountFits{store}, DataFault::count_overflow);
}

template <class Exec>
void store_counts(Workspace<Exec>& workspace, const StoreCounts& store) {
  for_each_index(workspace, "tessel::mpi::store", store.output.size, store);
}

}  // namespace tessel::detail::mpi
