// Zeroes a histogram's output, on a CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>

namespace tessel::detail::histogram {

/// It asks for the next launch's scratch, so that a failed allocation comes before anything is written.
inline void clear_counts(const CpuTeams& teams, const Counts& counts, std::size_t scratch_bytes) {
  const int sharing = teams.teams_for(counts.table.size, tuning::cpu::least_cleared_per_team);
  teams.run("tessel::histogram::clear", sharing, scratch_bytes, [&](int team, void* /*scratch*/) {
    const ClearCounts clear{counts.table};
    const Share share(counts.table.size, team, sharing);
    if (const Table& table = counts.table; table.is_contiguous()) {
      std::fill_n(static_cast<char*>(table.address(share.begin)), share.size * table.element_bytes, 0);
      return;
    }
    for (i64 bin = share.begin; bin < share.begin + share.size; ++bin) {
      clear(bin);
    }
  });
}

}  // namespace tessel::detail::histogram
