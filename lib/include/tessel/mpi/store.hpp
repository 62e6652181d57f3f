// Writes the counts of all ranks to the caller's output.
#pragma once

#include <tessel/histogram/table.hpp>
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

template <class Exec>
void store_counts(Workspace<Exec>& workspace, const u64* totals, const Table& output, bool accumulate) {
  map_indices(workspace, "tessel::mpi::store", output.size, StoreCounts{totals, output, accumulate});
}

}  // namespace tessel::detail::ranks
