// Sends rows to other ranks, and fetches them. These are public through tessel/mpi.hpp.
#pragma once

#include <cstdint>
#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>

namespace tessel::mpi {

/// How many rows a `migrate` with these `ranks` would bring to this rank. Throws std::invalid_argument if one of them
/// is not a rank of `comm`.
template <class On, class Ranks>
[[nodiscard]] std::int64_t count_arrivals(On&& on, Communicator& comm, const Ranks& ranks) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::ranks::routed_rows_fit<On, Ranks, Bundle, Bundle>()) {
    detail::ranks::Collective call(comm, "mpi::count_arrivals");
    auto&& workspace = detail::workspace_of(on);
    call.take_faults(workspace);
    detail::ranks::DeviceOn<Exec> device(workspace);
    detail::ranks::RankSorter<Exec> sorter(workspace, {});
    return detail::ranks::migrate_across(call, device, sorter,
                                         {detail::any_integers(ranks), detail::length(ranks), "ranks"}, nullptr);
  } else {
    return 0;
  }
}

/// Sends row i of `source`, a View or a Bundle, to rank ranks(i). Rows arrive at the start of `destination`, in order
/// of source rank and then of index, and the call returns their number. Later rows are not read or written.
///
/// `destination` may overlap `source` and `ranks`. Throws std::invalid_argument if one of `ranks` is not a rank of
/// `comm`, a View is too short, or the rows differ in type or shape between the two sides or between ranks.
template <class On, class Ranks, class Source, class Destination>
std::int64_t migrate(On&& on, Communicator& comm, const Ranks& ranks, const Source& source,
                     const Destination& destination) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::ranks::routed_rows_fit<On, Ranks, Source, Destination>()) {
    detail::ranks::Collective call(comm, "mpi::migrate");
    detail::ranks::Payload payload;
    call.attempt([&] {
      payload = detail::ranks::payload_of<Exec>(call, "the type or shape of the rows", detail::bundle_of(source),
                                                detail::bundle_of(destination));
    });
    auto&& workspace = detail::workspace_of(on);
    call.take_faults(workspace);
    detail::ranks::DeviceOn<Exec> device(workspace);
    detail::ranks::RankSorter<Exec> sorter(workspace, {});
    return detail::ranks::migrate_across(call, device, sorter,
                                         {detail::any_integers(ranks), detail::length(ranks), "ranks"}, &payload);
  } else {
    return 0;
  }
}

/// Sets destination(i, ...) to row indices(i) of `source`, whose rows are numbered through all ranks in turn. Both are
/// Views or Bundles. Indices may repeat, and later rows of `destination` are left alone.
///
/// `destination` may overlap `source` and `indices`. Throws std::invalid_argument if an index is not a row, the Views
/// of `source` differ in length, a destination is too short, or the rows differ in type or shape.
template <class On, class Indices, class Source, class Destination>
void gather(On&& on, Communicator& comm, const Indices& indices, const Source& source, const Destination& destination) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::ranks::routed_rows_fit<On, Indices, Source, Destination>()) {
    detail::ranks::Collective call(comm, "mpi::gather");
    detail::ranks::Payload payload;
    call.attempt([&] {
      payload = detail::ranks::payload_of<Exec>(call, "the type or shape of the rows", detail::bundle_of(source),
                                                detail::bundle_of(destination));
    });
    auto&& workspace = detail::workspace_of(on);
    call.take_faults(workspace);
    detail::ranks::DeviceOn<Exec> device(workspace);
    detail::ranks::RankSorter<Exec> sorter(workspace, {});
    detail::ranks::gather_across(call, device, sorter,
                                 {detail::any_integers(indices), detail::length(indices), "indices"}, payload);
  }
}

}  // namespace tessel::mpi
