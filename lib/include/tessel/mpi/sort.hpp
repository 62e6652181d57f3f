// The stable sort of the rows of all ranks.
#pragma once

#include <tessel/detail/mpi/sort_calls.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/sort.hpp>

namespace tessel::mpi {

/// Sorts the keys of all ranks, taken in order of rank, as tessel::sort would on one. Each rank gets its even_share at
/// the start of `sorted_keys`, whatever the keys are, and returns that share. Later elements are left alone.
///
/// `sorted_keys` may overlap `keys`. Throws std::invalid_argument if it is too short, or ranks differ in type or order.
template <class On, class Keys, class SortedKeys>
Share sort(On&& on, Communicator& comm, const Keys& keys, const SortedKeys& sorted_keys,
           const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::mpi::sort");
  return detail::mpi::sort_ranks<Share>({comm, "mpi::sort"}, on, keys, detail::sort::Absent{}, sorted_keys,
                                        detail::sort::Absent{}, options.order == Order::descending);
}

/// The same, and row i of `values`, a View of any rank or a Bundle, goes with key i. A View has a row for each key; the
/// Views of a Bundle may have more, which are not read. Outputs may overlap inputs, but not each other.
template <class On, class Keys, class Values, class SortedKeys, class SortedValues>
Share sort_by_key(On&& on, Communicator& comm, const Keys& keys, const Values& values, const SortedKeys& sorted_keys,
                  const SortedValues& sorted_values, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::mpi::sort_by_key");
  return detail::mpi::sort_ranks<Share>({comm, "mpi::sort_by_key"}, on, keys, values, sorted_keys, sorted_values,
                                        options.order == Order::descending);
}

}  // namespace tessel::mpi
