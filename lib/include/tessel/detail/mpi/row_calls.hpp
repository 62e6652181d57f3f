// The calls of tessel/mpi/rows.hpp.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>

namespace tessel::detail::mpi {

template <class On, class Ranks>
std::int64_t count_incoming(On& on, tessel::mpi::Communicator& comm, const Ranks& ranks) {
  using Exec = SpaceOf<On>;
  if constexpr (routed_rows_fit<On, Ranks, Bundle, Bundle>()) {
    Collective call(comm, "mpi::count_arrivals");
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    RankSorter<Exec> sorter(workspace, {});
    return migrate_across(call, device, sorter, {any_integers(ranks), length(ranks), "ranks"}, nullptr);
  } else {
    return 0;
  }
}

template <class On, class Ranks, class Source, class Destination>
std::int64_t migrate_rows(On& on, tessel::mpi::Communicator& comm, const Ranks& ranks, const Source& source,
                          const Destination& destination) {
  using Exec = SpaceOf<On>;
  if constexpr (routed_rows_fit<On, Ranks, Source, Destination>()) {
    Collective call(comm, "mpi::migrate");
    Payload payload;
    call.attempt([&] {
      payload = payload_of<Exec>(call, "the type or shape of the rows", views_of(source), views_of(destination));
    });
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    RankSorter<Exec> sorter(workspace, {});
    return migrate_across(call, device, sorter, {any_integers(ranks), length(ranks), "ranks"}, &payload);
  } else {
    return 0;
  }
}

template <class On, class Indices, class Source, class Destination>
void fetch_rows(On& on, tessel::mpi::Communicator& comm, const Indices& indices, const Source& source,
                const Destination& destination) {
  using Exec = SpaceOf<On>;
  if constexpr (routed_rows_fit<On, Indices, Source, Destination>()) {
    Collective call(comm, "mpi::gather");
    Payload payload;
    call.attempt([&] {
      payload = payload_of<Exec>(call, "the type or shape of the rows", views_of(source), views_of(destination));
    });
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    RankSorter<Exec> sorter(workspace, {});
    gather_across(call, device, sorter, {any_integers(indices), length(indices), "indices"}, payload);
  }
}

}  // namespace tessel::detail::mpi
