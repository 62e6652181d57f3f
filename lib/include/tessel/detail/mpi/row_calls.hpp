// The calls of tessel/mpi/rows.hpp.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>

namespace tessel::detail::mpi {

/// What migrate and gather start with. Returns move(device, sorter, payload), which runs the compiled part.
template <class On, class Source, class Destination, class Move>
auto route_rows(Collective& call, On& on, const Source& source, const Destination& destination, const Move& move) {
  using Exec = SpaceOf<On>;
  Payload payload;
  call.attempt([&] {
    payload = payload_of<Exec>(call, "the type or shape of the rows", views_of(source), views_of(destination));
  });
  auto&& workspace = workspace_of(on);
  call.take_faults(workspace);
  DeviceOn<Exec> device(workspace);
  RankSorter<Exec> sorter(workspace, {});
  return move(device, sorter, payload);
}

template <class On, class Ranks>
std::int64_t count_incoming(On& on, tessel::mpi::Communicator& comm, const Ranks& ranks) {
  using Exec = SpaceOf<On>;
  if constexpr (routed_rows_fit<On, Ranks, Bundle, Bundle>()) {
    Collective call(comm, "mpi::count_arrivals");
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    return count_across(call, device, {any_integers(ranks), length(ranks), "ranks"});
  } else {
    return 0;
  }
}

/// `migrate` is one of the two jobs.
template <class On, class Ranks, class Source, class Destination>
std::int64_t migrate_rows(const char* function, decltype(migrate_across)& migrate, On& on,
                          tessel::mpi::Communicator& comm, const Ranks& ranks, const Source& source,
                          const Destination& destination) {
  if constexpr (routed_rows_fit<On, Ranks, Source, Destination>()) {
    Collective call(comm, function);
    return route_rows(call, on, source, destination, [&](Device& device, Sorter& sorter, const Payload& payload) {
      return migrate(call, device, sorter, {any_integers(ranks), length(ranks), "ranks"}, payload);
    });
  } else {
    return 0;
  }
}

template <class On, class Indices, class Source, class Destination>
void fetch_rows(On& on, tessel::mpi::Communicator& comm, const Indices& indices, const Source& source,
                const Destination& destination) {
  if constexpr (routed_rows_fit<On, Indices, Source, Destination>()) {
    Collective call(comm, "mpi::gather");
    route_rows(call, on, source, destination, [&](Device& device, Sorter& sorter, const Payload& payload) {
      gather_across(call, device, sorter, {any_integers(indices), length(indices), "indices"}, payload);
    });
  }
}

}  // namespace tessel::detail::mpi
