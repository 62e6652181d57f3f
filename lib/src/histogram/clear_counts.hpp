// Zeroes a narrow histogram's output.
#pragma once

#include <cstddef>
#include <tessel/histogram/job.hpp>
#include <tessel/histogram/tuning.hpp>

namespace tessel::detail {

/// It asks for the next launch's scratch, so that a failed allocation comes before anything is written.
inline void clear_counts(const NarrowTeams& teams, const Counts& counts, std::size_t scratch_bytes) {
  const int sharing = teams.teams_for(counts.table.size, histogram_tuning::narrow::least_samples_per_team);
  teams.run("tessel::histogram::clear", sharing, scratch_bytes, [&](int team, void* /*scratch*/) {
    const Counts own = counts;
    const Share share(own.table.size, team, sharing);
    for (i64 bin = share.begin; bin < share.begin + share.size; ++bin) {
      own.write(bin, 0);
    }
  });
}

}  // namespace tessel::detail
