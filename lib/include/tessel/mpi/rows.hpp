// Sends rows to other ranks, and fetches them.
#pragma once

#include <cstdint>
#include <tessel/detail/mpi/row_calls.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/permute.hpp>

namespace tessel::mpi {

/// The rank of a row that `migrate` drops. In an unsigned type it is this number converted, unless that is a rank.
inline constexpr int no_rank = detail::mpi::no_rank;

/// How many rows this rank would have after a `migrate` with these `ranks`. Throws std::invalid_argument if one of them
/// is neither a rank of `comm` nor no_rank.
template <class On, class Ranks>
[[nodiscard]] std::int64_t count_arrivals(On&& on, Communicator& comm, const Ranks& ranks) {
  const detail::ProfilingRegion region("tessel::mpi::count_arrivals");
  return detail::mpi::count_incoming(on, comm, ranks);
}

/// Sends row i of `source`, a View or a Bundle, to rank ranks(i). Rows arrive at the start of `destination`, in order
/// of source rank and then of index, and the call returns their number. Later rows are not read or written.
///
/// `destination` may overlap `source` and `ranks`. Throws std::invalid_argument if one of `ranks` is neither a rank of
/// `comm` nor no_rank, a View is too short, or the rows differ in type or shape between the two sides or between ranks.
template <class On, class Ranks, class Source, class Destination>
std::int64_t migrate(On&& on, Communicator& comm, const Ranks& ranks, const Source& source,
                     const Destination& destination) {
  const detail::ProfilingRegion region("tessel::mpi::migrate");
  return detail::mpi::migrate_rows("mpi::migrate", detail::mpi::migrate_across, on, comm, ranks, source, destination);
}

/// `migrate` in place, where the order does not matter: a row that stays keeps its index, unless that is past the new
/// number of rows. So it moves about as many rows as leave and arrive. The order is the same on every backend, but
/// depends on the split among ranks.
template <class On, class Ranks, class Rows>
std::int64_t migrate_unordered(On&& on, Communicator& comm, const Ranks& ranks, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::mpi::migrate_unordered");
  return detail::mpi::migrate_rows("mpi::migrate_unordered", detail::mpi::migrate_unordered_across, on, comm, ranks,
                                   rows, rows);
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
