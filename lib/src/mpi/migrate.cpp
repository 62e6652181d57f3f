// Groups the rows by rank, packs them, and exchanges them once.
#include "mpi/records.hpp"
#include "mpi/router.hpp"

namespace tessel::detail::mpi {

i64 migrate_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& ranks,
                   const Payload* payload) {
  call.agree();
  Network& network = call.network();
  const Payload nothing;
  const Payload& moved = payload != nullptr ? *payload : nothing;
  const Records records(moved);
  // The workspace cannot grow once it holds the route, so it has room for as many rows as could be accepted.
  const i64 room = min(fewest_rows(moved.targets), starts_of(network, ranks.count).back());
  Arena arena;
  const Router router(arena, network.size(), ranks.count);
  const Arena::Buffer outgoing = arena.take(ranks.count * records.bytes());
  const Arena::Buffer incoming = arena.take(room * records.bytes());

  Parts sent;
  call.attempt([&] {
    require_rows(call.function(), moved.sources, ranks.count, "ranks has ");
    device.hold(arena.bytes());
    router.reserve(rank_sorter);
    arena.bind(device);
    sent = router.route(call.function(), device, rank_sorter, ranks);
  });
  call.agree();
  const Parts received = Parts::packed(network.transpose(sent.counts));
  const i64 arrivals = received.total();
  if (payload == nullptr) {
    return arrivals;
  }

  call.attempt([&] {
    require_rows(call.function(), moved.targets, arrivals, "", " arrive");
    network.reserve_exchange(device, (ranks.count + arrivals) * records.bytes());
    records.pack(device, outgoing.data(), ranks.count, router.order());
  });
  call.agree();
  network.exchange(device, records.bytes(), outgoing.data(), sent, incoming.data(), received);
  records.unpack(device, incoming.data(), arrivals);
  device.fence();
  return arrivals;
}

}  // namespace tessel::detail::mpi
