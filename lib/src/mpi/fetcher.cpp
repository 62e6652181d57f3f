#include "mpi/fetcher.hpp"

#include <tessel/detail/core/error.hpp>
#include <tessel/detail/mpi/tuning.hpp>

namespace tessel::detail::mpi {
namespace {

constexpr int index_bytes = sizeof(i64);

/// One of `rounds` nearly equal pieces of each part.
Parts piece_of(Parts parts, int round, int rounds) {
  for (std::size_t r = 0; r < parts.counts.size(); ++r) {
    const Share piece(parts.counts[r], round, rounds);
    parts.begins[r] += piece.begin;
    parts.counts[r] = piece.size;
  }
  return parts;
}

i64 quota_for(i64 mean_requests) {
  return mean_requests + mean_requests / tuning::serving_margin_divisor + tuning::least_rows_served;
}

}  // namespace

Fetcher::Fetcher(Arena& arena, Network& network, const Payload& payload, const std::vector<i64>& starts, i64 requests,
                 i64 all_requests)
    : network_(network),
      records_(payload),
      first_row_(starts[network.rank()]),
      requests_(requests),
      quota_(max<i64>(1, min(all_requests, quota_for(all_requests / network.size())))),
      router_(arena, network.size(), requests, starts),
      wanted_(arena.take(requests * index_bytes)),
      answers_(arena.take(requests * records_.bytes())),
      orders_(arena.take((quota_ + network.size()) * index_bytes)),
      replies_(arena.take((quota_ + network.size()) * records_.bytes())) {}

void Fetcher::reserve(const Device& device, Sorter& rank_sorter) const {
  router_.reserve(rank_sorter);
  network_.reserve_exchange(device, (requests_ + quota_ + network_.size()) * max<i64>(index_bytes, records_.bytes()));
}

void Fetcher::fetch(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& indices) const {
  Parts asked;
  call.attempt([&] { asked = router_.route(call.function(), device, rank_sorter, indices); });
  call.agree();
  device.run(MoveIntegers{indices.integers, router_.order(), 0, wanted_.integers(index_bytes), {}}, requests_);

  const Parts served = Parts::packed(network_.transpose(asked.counts));
  std::vector<u64> most_rounds{static_cast<u64>(ceil_div(served.total(), quota_))};
  network_.take_largest(most_rounds);
  const auto rounds = static_cast<int>(most_rounds[0]);
  for (int round = 0; round < rounds; ++round) {
    serve(device, piece_of(asked, round, rounds), Parts::packed(piece_of(served, round, rounds).counts));
  }

  // The answers lie in the order of the route, and its inverse brings them back.
  const AnyIntegers places = wanted_.integers(number_bytes(requests_));
  device.run(MoveIntegers{{}, {}, 0, places, router_.order()}, requests_);
  records_.unpack(device, answers_.data(), requests_, places);
}

void Fetcher::serve(Device& device, const Parts& asked, const Parts& served) const {
  const AnyIntegers rows = orders_.integers(index_bytes);
  network_.exchange(device, {index_bytes, wanted_.data(), asked.peers(), orders_.data(), served.peers()});
  device.run(MoveIntegers{rows, {}, -first_row_, rows, {}}, served.total());
  records_.pack(device, replies_.data(), served.total(), rows);
  network_.exchange(device, {records_.bytes(), replies_.data(), served.peers(), answers_.data(), asked.peers()});
}

void gather_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& indices,
                   const Payload& payload) {
  call.attempt([&] {
    for (const NamedRows& source : payload.sources) {
      if (source.array.extents[0] != payload.sources[0].array.extents[0]) {
        throw_invalid(call.function(), "the View \"", source.label, "\" has ", source.array.extents[0],
                      " rows but the first has ", payload.sources[0].array.extents[0]);
      }
    }
    require_rows(call.function(), payload.targets, indices.count, "indices has ");
  });
  call.agree();
  if (payload.sources.empty()) {
    return;
  }
  Network& network = call.network();
  const std::vector<i64> starts = starts_of(network, fewest_rows(payload.sources));
  Arena arena;
  const Fetcher fetcher(arena, network, payload, starts, indices.count, starts_of(network, indices.count).back());
  call.attempt([&] {
    device.hold(arena.bytes());
    fetcher.reserve(device, rank_sorter);
    arena.bind(device);
  });
  fetcher.fetch(call, device, rank_sorter, indices);
  device.fence();
}

}  // namespace tessel::detail::mpi
