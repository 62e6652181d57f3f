#include "mpi/migration.hpp"

#include <tessel/detail/core/error.hpp>

#include "mpi/router.hpp"

namespace tessel::detail::mpi {
namespace {

[[noreturn]] void reject_rank(const char* function, Device& device, const Destinations& destinations,
                              const NamedIntegers& ranks) {
  device.hold(sizeof(i64));
  device.reserve_list(ranks.count);
  const AnyIntegers found{device.held()};
  device.list({destinations, destinations.bad(), true}, ranks.count, found, 1);
  reject_target(function, device, ranks, download_one(device, found, 0), destinations.size, "ranks");
}

}  // namespace

Census::Census(Collective& call, Device& device, const NamedIntegers& ranks)
    : destinations{ranks.integers, static_cast<u32>(call.network().size()), static_cast<u32>(call.network().rank())},
      rows(ranks.count) {
  call.attempt([&] {
    const std::vector<i64> counts = device.count_leavers(destinations, rows);
    if (counts[destinations.bad()] > 0) {
      reject_rank(call.function(), device, destinations, ranks);
    }
    for (int rank = 0; rank < call.network().size(); ++rank) {
      sent.add(rank, counts[rank]);
    }
    leaving = sent.total() + counts[destinations.dropped()];
  });
  call.agree();
  received = call.network().announce(sent);
}

Migration::Migration(Collective& call, Device& device, Sorter& rank_sorter, const Census& census,
                     const Payload& payload, i64 listed, i64 spare_bytes)
    : device_(device), census_(census), records_(payload), number_bytes_(number_bytes(census.rows)) {
  call.attempt([&] {
    require_rows(call.function(), payload.targets, census.final_rows(), "", " arrive");
    list_ = arena_.take(listed * number_bytes_);
    incoming_ = arena_.take(census.received.total() * records_.bytes());
    outgoing_ = arena_.take(max(census.sent.total() * records_.bytes(), spare_bytes));
    call.network().reserve_exchange(device, (census.sent.total() + census.received.total()) * records_.bytes());
    pack(rank_sorter);
  });
  call.agree();
  call.network().exchange(device, {records_.bytes(), outgoing_.data(), census.sent, incoming_.data(), census.received});
}

void Migration::list_leavers() {
  if (!has_leavers_ && census_.leaving > 0) {
    device_.list({census_.destinations, census_.destinations.own, false}, census_.rows, list(), census_.leaving);
  }
  has_leavers_ = true;
}

// The sort by rank borrows the buffers, which are still empty.
void Migration::pack(Sorter& rank_sorter) {
  const i64 sent = census_.sent.total();
  const bool sorts = sent > 0 && census_.sent.each()[0].count < census_.leaving;
  Arena sorting;
  sorting.take(census_.leaving * number_bytes_);
  const Arena::Buffer keys = sorting.take(census_.leaving * i64{sizeof(u32)});
  device_.hold(arena_.bytes());
  device_.reserve_list(census_.rows);
  device_.held();  // the workspace grows now, and not between the two binds
  if (sorts) {
    device_.hold(sorting.bytes());
    rank_sorter.sort(nullptr, nullptr, number_bytes_, census_.leaving);
    sorting.bind(device_);
  }
  device_.hold(arena_.bytes());
  arena_.bind(device_);
  if (sent > 0) {
    list_leavers();
  }
  if (sorts) {
    device_.run(FetchKeys{census_.destinations, list(), keys.data<u32>()}, census_.leaving);
    device_.hold(sorting.bytes());
    rank_sorter.sort(keys.data(), list_.data(), number_bytes_, census_.leaving);
    device_.hold(arena_.bytes());
    has_leavers_ = false;
  }
  records_.pack(device_, outgoing_.data(), sent, list());
}

}  // namespace tessel::detail::mpi
