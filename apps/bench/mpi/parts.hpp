// The parts of tessel-bench-mpi. Each prints its rows on rank 0, and returns whether every output on this rank was
// right.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tessel/mpi/communicator.hpp>
#include <vector>

#include "pic/plasma.hpp"

namespace tessel::bench::ranks {

inline constexpr int rounds = 5;

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median of the seconds that `round` returns, after one more round to warm the workspace.
template <class Round>
double median_ms(const Round& round) {
  round();
  std::vector<double> seconds(rounds);
  std::generate(seconds.begin(), seconds.end(), round);
  return 1e3 * median(seconds);
}

bool time_sort(mpi::Communicator& comm, std::int64_t pairs);
bool time_migration(mpi::Communicator& comm, std::int64_t rows_on_each);
bool time_calls(mpi::Communicator& comm, std::int64_t rows_on_each);
bool time_pic(mpi::Communicator& comm, const pic::Plasma& plasma);

}  // namespace tessel::bench::ranks
