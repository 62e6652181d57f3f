// Sends rows to other ranks, and fetches them.
#pragma once

#include <cstdint>
#include <tessel/detail/mpi/row_calls.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/permute.hpp>

namespace tessel::mpi {

/// How many rows a `migrate` with these `ranks` would bring to this rank. Throws std::invalid_argument if one of them
/// is not a rank of `comm`.
template <class On, class Ranks>
[[nodiscard]] std::int64_t count_arrivals(On&& on, Communicator& comm, const Ranks& ranks) {
  const detail::ProfilingRegion region("tessel::mpi::count_arrivals");
  return detail::mpi::count_incoming(on, comm, ranks);
}

/// Sends row i of `source`, a View or a Bundle, to rank ranks(i). Rows arrive at the start of `destination`, in order
/// of source rank and then of index, and the call returns their number. Later rows are not read or written.
///
/// `destination` may overlap `source` and `ranks`. Throws std::invalid_argument if one of `ranks` is not a rank of
/// `comm`, a View is too short, or the rows differ in type or shape between the two sides or between ranks.
template <class On, class Ranks, class Source, class Destination>
std::int64_t migrate(On&& on, Communicator& comm, const Ranks& ranks, const Source& source,
                     const Destination& destination) {
  const detail::ProfilingRegion region("tessel::mpi::migrate");
  return detail::mpi::migrate_rows(on, comm, ranks, source, destination);
}

/// Sets destination(i, ...) to row indices(i) of `source`, whose rows are numbered through all ranks in turn. Both are
/// Views or Bundles. Indices may repeat, and later rows of `destination` are left alone.
///
/// `destination` may overlap `source` and `indices`. Throws std::invalid_argument if an index is not a row, the Views
/// of `source` differ in length, a destination is too short, or the rows differ in type or shape.
template <class On, class Indices, class Source, class Destination>
void gather(On&& on, Communicator& comm, const Indices& indices, const Source& source, const Destination& destination) {
  const detail::ProfilingRegion region("tessel::mpi::gather");
  detail::mpi::fetch_rows(on, comm, indices, source, destination);
}

}  // namespace tessel::mpi
