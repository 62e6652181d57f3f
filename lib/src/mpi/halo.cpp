// A Halo's steps. Each packs, exchanges one message with each neighbour, and unpacks.
#include <tessel/detail/core/error.hpp>

#include "mpi/arena.hpp"
#include "mpi/halo_plan.hpp"
#include "mpi/records.hpp"

namespace tessel::detail::mpi {
namespace {

/// name() is that of the array.
template <class Extent, class Name>
void require_extents(const char* function, const HaloPlan& plan, int rank, const Extent* extents, const Name& name) {
  if (rank < plan.dimensions) {
    throw_invalid(function, name(), " has rank ", rank, " but a ghost has ", plan.dimensions, " indices");
  }
  for (int d = 0; d < plan.dimensions; ++d) {
    if (extents[d] < plan.least_extents[d]) {
      throw_invalid(function, "extent ", d, " of ", name(), " is ", extents[d], " but the halo has the index ",
                    plan.least_extents[d] - 1);
    }
  }
}

template <class Stride>
RowPlaces places_of(const HaloPlan& plan, const HaloSide& side, const Stride* strides) {
  RowPlaces places{{side.indices.get()}, plan.dimensions};
  std::copy_n(strides, plan.dimensions, places.strides);
  return places;
}

/// The array with its leading dimensions as one, whose stride has the alignment of them all.
RowArray as_rows(const RowArray& array, int leading) {
  RowArray rows = array;
  rows.rank = array.rank - leading + 1;
  rows.extents[0] = 2;
  for (int d = 1; d < array.rank; ++d) {
    if (d < leading) {
      rows.strides[0] |= array.strides[d];
    } else {
      rows.extents[d - leading + 1] = array.extents[d];
      rows.strides[d - leading + 1] = array.strides[d];
    }
  }
  return rows;
}

/// One step, from the rows of one side to those of the other. pack(buffer) gives the seal.
template <class Pack, class Unpack>
void exchange_sides(Collective& call, Device& device, const HaloSide& from, const HaloSide& to, i64 row_bytes,
                    const Pack& pack, const Unpack& unpack, const char* what_differs) {
  Network& network = call.network();
  Arena arena;
  const Arena::Buffer outgoing = arena.take(from.peers.total() * row_bytes);
  const Arena::Buffer incoming = arena.take(to.peers.total() * row_bytes);
  u64 seal = 0;
  call.attempt([&] {
    device.hold(arena.bytes());
    arena.bind(device);
    network.reserve_exchange(device, static_cast<i64>(arena.bytes()));
    seal = pack(outgoing.data());
  });
  if (!call.is_good()) {
    network.decline_sealed(from.peers, to.peers);
  } else {
    const Delivery delivery =
        network.exchange_sealed(device, {row_bytes, outgoing.data(), from.peers, incoming.data(), to.peers}, seal);
    call.attempt([&] {
      if (delivery.unlike_rank >= 0) {
        throw_invalid(call.function(), "rank ", delivery.unlike_rank, " has another halo or call, or ", what_differs);
      }
      if (delivery.is_whole) {
        unpack(incoming.data());
      }
    });
  }
  call.defer();
}

}  // namespace

void update_ghosts(Collective& call, Device& device, const HaloPlan& plan, Payload payload) {
  call.require_same("the halo", Digest().add(plan.number));
  call.attempt([&] {
    for (const NamedRows& named : payload.targets) {
      require_extents(call.function(), plan, named.array.rank, named.array.extents,
                      [&] { return "the View \"" + named.label + '"'; });
    }
  });
  // The sources become rows, and the targets keep the leading strides.
  payload.sources.resize(call.is_good() ? payload.sources.size() : 0);
  for (NamedRows& named : payload.sources) {
    named.array = as_rows(named.array, plan.dimensions);
  }
  const Records records(payload);
  const auto move = [&](const HaloSide& side, char* buffer) {
    const RowPlaces in_order{{}, 1, {records.bytes()}};
    Moves moves;
    for (std::size_t i = 0; i < payload.sources.size(); ++i) {
      const RowArray& rows = payload.sources[i].array;
      const RowArray fields = records.field(i, buffer, 2);
      const RowPlaces listed = places_of(plan, side, payload.targets[i].array.strides);
      &side == &plan.shared ? append_moves(moves, rows, listed, fields, in_order)
                            : append_moves(moves, fields, in_order, rows, listed);
    }
    device.run(moves, side.peers.total());
    return call.fingerprint();
  };
  exchange_sides(
      call, device, plan.shared, plan.ghosts, records.bytes(), [&](char* buffer) { return move(plan.shared, buffer); },
      [&](char* buffer) { move(plan.ghosts, buffer); }, "rows of another type or shape");
}

void add_ghosts(Collective& call, Device& device, const HaloPlan& plan, const scatter::Table& table) {
  Digest shape;
  i64 width = 1;
  for (int d = plan.dimensions; d < table.rank; ++d) {
    shape.add(table.extents[d]);
    width *= table.extents[d];
  }
  call.require_same("the halo", shape.add(plan.number));
  scatter::Header header{};
  call.attempt([&] {
    if (table.header == nullptr) {
      throw_invalid(call.function(), "the sums were made with no grid");
    }
    require_extents(call.function(), plan, table.rank, table.extents, [] { return "the sums' grid"; });
  });
  const auto places = [&](const HaloSide& side) { return SumPlaces{table, places_of(plan, side, table.strides)}; };
  const auto pack = [&](char* buffer) {
    device.run(TakeSums{places(plan.ghosts), reinterpret_cast<Wide*>(buffer)}, plan.ghosts.peers.total() * width);
    device.download(&header, table.header, sizeof header);
    if (header.bad != 0) {
      throw std::runtime_error(describe(DataFault::bad_deposit));
    }
    return call.fingerprint() / 2 + (bit_cast<u64>(header.scale.low_anchor()) >> 52);  // no two steps share a seal
  };
  const auto unpack = [&](const char* buffer) {
    device.run(AddSums{places(plan.shared), reinterpret_cast<const Wide*>(buffer)}, plan.shared.peers.total() * width);
  };
  exchange_sides(call, device, plan.ghosts, plan.shared, width * i64{sizeof(Wide)}, pack, unpack,
                 "sums of another shape or bound");
}

}  // namespace tessel::detail::mpi
