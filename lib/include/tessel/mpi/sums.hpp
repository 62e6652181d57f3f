// Exact sums of the terms of all ranks, and a digest of their rows. Every rank gets what one rank would from the call
// of the same name in tessel/sums.hpp or digest.hpp. A sum takes one collective step.
#pragma once

#include <cstdint>
#include <string>
#include <tessel/detail/mpi/sum_calls.hpp>
#include <tessel/digest.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/sums.hpp>
#include <utility>

namespace tessel::mpi {

template <class On, class Values>
[[nodiscard]] detail::ElementOf<Values> sum(On&& on, Communicator& comm, const Values& values) {
  const detail::ProfilingRegion region("tessel::mpi::sum");
  return detail::mpi::sum_values_across(on, comm, values);
}

template <class On, class X, class Y>
[[nodiscard]] detail::ElementOf<X> dot(On&& on, Communicator& comm, const X& x, const Y& y) {
  const detail::ProfilingRegion region("tessel::mpi::dot");
  return detail::mpi::dot_across(on, comm, x, y);
}

/// `range` is this rank's own. It waits, even if all results are Views.
template <class On, class Range, class Body, class... Results>
void parallel_sum(On&& on, Communicator& comm, const std::string& label, const Range& range, const Body& body,
                  Results&&... results) {
  const detail::ProfilingRegion region("tessel::mpi::parallel_sum");
  detail::mpi::sum_loop_across<Sum>(on, comm, label, range, body, std::forward<Results>(results)...);
}

/// Each View's rows are taken through all ranks in turn, and the Views of a Bundle may be split differently. Throws
/// std::invalid_argument if the rows differ in type or shape between ranks.
template <class On, class Rows>
[[nodiscard]] std::uint64_t digest(On&& on, Communicator& comm, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::mpi::digest");
  return detail::mpi::digest_across(on, comm, rows);
}

}  // namespace tessel::mpi
