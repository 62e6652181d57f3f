// Plays each rank's tournaments in batches, and fetches only the fitness that a batch draws.
#include <algorithm>
#include <tessel/detail/mpi/tuning.hpp>

#include "mpi/fetcher.hpp"

namespace tessel::detail::mpi {

void select_across(Collective& call, Device& device, Sorter& rank_sorter, Selector& selector, const RowArray& fitness,
                   const std::vector<i64>& individuals, const std::vector<i64>& tournaments) {
  Network& network = call.network();
  const std::vector<i64> counts = Parts::between(tournaments).counts;
  const i64 most_in_batch = max<i64>(1, tuning::draws_per_batch / selector.size());
  const i64 batches = ceil_div(*std::max_element(counts.begin(), counts.end()), most_in_batch);
  if (batches == 0) {
    return;
  }
  // All of a rank's batches draw equally much, so that one workspace serves them. What passes the end is not decided.
  i64 all_draws = 0;
  for (const i64 count : counts) {
    all_draws += ceil_div(count, batches) * selector.size();
  }
  const i64 count = counts[network.rank()];
  const i64 batch = ceil_div(count, batches);
  const i64 draws = batch * selector.size();

  Arena arena;
  const Arena::Buffer drawn = arena.take(draws * i64{sizeof(i64)});
  const Arena::Buffer scores = arena.take(draws * fitness.element_bytes);
  Payload payload{{{fitness, "fitness"}},
                  {{{nullptr, fitness.element_bytes, 1, {draws}, {fitness.element_bytes}}, ""}}};
  const Fetcher fetcher(arena, network, payload, individuals, draws, all_draws);
  call.attempt([&] {
    device.hold(arena.bytes());
    fetcher.reserve(device, rank_sorter);
    arena.bind(device);
    payload.targets[0].array.data = scores.data();
  });
  for (i64 first = 0, left = batches; left > 0; first += batch, --left) {
    call.attempt([&] { selector.draw(first, batch, drawn.data<i64>()); });
    fetcher.fetch(call, device, rank_sorter, {drawn.integers(sizeof(i64)), draws, "draws"});
    call.attempt([&] { selector.decide(first, std::clamp<i64>(count - first, 0, batch), scores.data()); });
  }
  device.fence();
  call.agree();
}

}  // namespace tessel::detail::mpi
