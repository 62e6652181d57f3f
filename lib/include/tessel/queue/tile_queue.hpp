// Resident teams that take tiles from one counter until none is left.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tessel/core/workspace.hpp>
#include <tessel/queue/tiling.hpp>
#include <tessel/queue/tuning.hpp>
#include <tessel/tile/atomics.hpp>
#include <tessel/tile/copy.hpp>
#include <tessel/tile/launch_narrow.hpp>

namespace tessel::detail {

template <class Exec, class Body>
struct TileQueue {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  Tiling tiling;
  i64 tiles;
  u64* ticket;
  Body body;

  TESSEL_FUNCTION void operator()(const Member& member) const {
    for (i64 index = claim(member); index < tiles; index = claim(member)) {
      const Member fresh = member;  // a member hands out its scratch only once, and a copy starts again
      body(fresh, tiling.tile(index));
    }
  }

  TESSEL_FUNCTION i64 claim(const Member& member) const {
    i64 index = 0;
    if (member.team_rank() == 0) {
      index = static_cast<i64>(add_relaxed(ticket, u64{1}));
    }
    // All threads meet here, so each has left the previous tile before any reuses its scratch.
    member.team_broadcast(index, 0);
    return index;
  }
};

template <class Exec>
int default_team_size([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Tiling& tiling) {
  if constexpr (is_wide<Exec>) {
    const int lanes = Lanes<Exec>::width_on(exec);
    const Tile first = tiling.tile(0);
    return static_cast<int>(
               ceil_div(smaller<i64>(first.rows() * first.cols(), queue_tuning::max_default_threads), lanes)) *
           lanes;
  } else {
    return 1;
  }
}

/// `team_size` is an upper bound, or 0 for the default.
template <class Exec, class Body>
void run_tile_queue(Workspace<Exec>& workspace, const std::string& label, const Tiling& tiling, const Body& body,
                    std::size_t scratch_bytes, int team_size) {
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  const Exec& exec = workspace.exec();
  u64 host_ticket = 0;  // serves where the kernel ends before this function does
  u64* const ticket = launches_block<Exec> ? &host_ticket : static_cast<u64*>(workspace.acquire(sizeof(u64)));
  const TileQueue<Exec, Body> queue{tiling, tiling.count(), ticket, body};

  // Kokkos 3 hands out scratch in multiples of 8 bytes. Every space's maximum is one too.
  const std::size_t rounded_bytes = (scratch_bytes + 7) / 8 * 8;
  const auto policy = [&](i64 teams, int threads) {
    Policy made(exec, static_cast<int>(teams), threads);
    return made.set_chunk_size(1).set_scratch_size(0, Kokkos::PerTeam(rounded_bytes));
  };
  const int wanted = team_size > 0 ? team_size : default_team_size(exec, tiling);
  int threads = smaller(wanted, policy(1, 1).team_size_max(queue, Kokkos::ParallelForTag()));
  while (!is_wide<Exec> && exec.concurrency() % threads != 0) {
    --threads;  // Kokkos leaves host threads idle unless the teams divide them evenly
  }

  if constexpr (is_wide<Exec>) {
    wide_zero(exec, "tessel::queue::clear", Strided<u64>{ticket}, 1);
  } else if constexpr (!launches_block<Exec>) {
    exec.fence();
    *ticket = 0;
  }
  Kokkos::parallel_for(label, policy(smaller<i64>(queue.tiles, larger(1, exec.concurrency() / threads)), threads),
                       queue);
}

}  // namespace tessel::detail
