// Dynamic scheduling on persistent threads: teams stay resident, and take tiles from one atomic counter until none is
// left. A few tiles on a GPU get a team each, which the device spreads more evenly.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/backend/member_team.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/queue/persistent_teams.hpp>
#include <tessel/detail/queue/tile_grid.hpp>
#include <tessel/detail/queue/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::queue {

template <class Exec, class Tiling, class Body>
struct TileQueue {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Tile = typename TileGrid<Tiling>::Tile;
  /// The leader works out the next tile while others may still read this one. An index of -1 ends the team.
  struct Scratch {
    Tile tiles[2];
  };

  TileGrid<Tiling> grid;
  i64 tiles;
  /// Null if there is a team for each tile.
  u64* ticket;
  Body body;

  TESSEL_FUNCTION void operator()(const Member& member) const {
    Scratch& scratch = *static_cast<Scratch*>(member.team_scratch(0).get_shmem(sizeof(Scratch)));
    const MemberTeam<Exec> team(member);
    for (int side = 0;; side ^= 1) {
      Tile& tile = scratch.tiles[side];
      if (team.leads()) {
        const auto step = ticket != nullptr ? static_cast<i64>(add_relaxed(ticket, u64{1}))
                          : side == 0       ? team.index()
                                            : tiles;
        tile = step < tiles ? grid.tile(step) : Tile{-1, 0, 0, 0, 0};
      }
      team.barrier();  // the tile reaches all threads, and each has left the last before any reuses its scratch
      if (tile.index < 0) {
        return;
      }
      const Member fresh = member;  // a member hands out its scratch only once, and a copy starts again
      body(fresh, static_cast<const Tile&>(tile));
    }
  }
};

template <class Exec, class Tiling>
int default_team_size([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Tiling& tiling) {
  if constexpr (is_gpu<Exec>) {
    const Device device = device_of(exec);
    const bool are_few = tiling.count() < i64{device.sms} * tuning::many_tiles_per_sm;
    const i64 most = are_few ? tuning::max_default_threads_for_few : tuning::max_default_threads;
    return static_cast<int>(ceil_div(min<i64>(tiling.tile(0).cells(), most), device.lanes)) * device.lanes;
  } else {
    return 1;
  }
}

/// A team size of 0 means the default.
template <class Exec, class Tiling, class Body>
void run_tile_queue(Workspace<Exec>& workspace, const std::string& label, const Tiling& tiling, const Body& body,
                    LaunchConfig config) {
  const Exec& exec = workspace.exec();
  u64 host_ticket = 0;  // serves where the kernel ends before this function does
  u64* const ticket = launch_is_synchronous<Exec> ? &host_ticket : static_cast<u64*>(workspace.acquire(sizeof(u64)));
  using Queue = TileQueue<Exec, Tiling, Body>;
  Queue queue{TileGrid<Tiling>(tiling), tiling.count(), ticket, body};
  config.scratch_bytes += sizeof(typename Queue::Scratch);
  config.most_threads = config.most_threads > 0 ? config.most_threads : default_team_size(exec, tiling);
  const PersistentTeams<Exec> teams(exec, config, queue);

  if constexpr (is_gpu<Exec>) {
    if (queue.tiles <= i64{teams.count()} * (config.teams > 0 ? 1 : tuning::most_tiles_without_queue)) {
      queue.ticket = nullptr;
      teams.launch_exactly(label, queue, static_cast<int>(queue.tiles));
      return;
    }
    gpu_for_each(exec, "tessel::queue::clear", 1, Zero<u64>{{ticket}});
  } else if constexpr (!launch_is_synchronous<Exec>) {
    exec.fence();
    *ticket = 0;
  }
  teams.launch(label, queue, queue.tiles);
}

}  // namespace tessel::detail::queue
