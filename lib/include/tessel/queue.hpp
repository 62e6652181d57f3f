// A queue of tiles for uneven work. Tiling and Tile are in tessel/queue/tiling.hpp.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <tessel/context.hpp>
#include <tessel/queue/tile_queue.hpp>
#include <tessel/queue/tiling.hpp>

namespace tessel {

struct QueueOptions {
  /// Level-0 scratch for each team, at most max_scratch_bytes. It may hold anything when a tile starts.
  std::size_t scratch_bytes = 0;
  /// An upper bound on a team's threads: Serial, for one, runs teams of one. 0 leaves the choice to Tessel.
  int team_size = 0;
};

/// The most scratch that for_each_tile can give a team on this instance or Context.
template <class On>
std::size_t max_scratch_bytes(const On& /*on*/) {
  return static_cast<std::size_t>(Kokkos::TeamPolicy<typename On::execution_space>::scratch_size_max(0));
}

/// Calls body(member, tile) once for each Tile, with a whole team. `member` is a Kokkos::TeamPolicy's member_type.
///
/// One launch, named `label`, keeps the device full: a team that finishes a tile takes the next. Tiles may run in any
/// order and at once, so a body must not wait for another tile. Throws std::invalid_argument if an extent or the team
/// size is negative, a tile is empty, or the scratch is more than max_scratch_bytes.
template <class On, class Body>
void for_each_tile(On&& on, const std::string& label, const Tiling& tiling, const Body& body,
                   const QueueOptions& options = {}) {
  if (tiling.rows < 0 || tiling.cols < 0 ||
      (tiling.cols > 0 && tiling.rows > std::numeric_limits<std::int64_t>::max() / tiling.cols)) {
    detail::refuse("for_each_tile", "the domain is ", tiling.rows, " x ", tiling.cols,
                   " but must have 0 to 2^63 - 1 cells");
  }
  if (tiling.tile_rows < 1 || tiling.tile_cols < 1) {
    detail::refuse("for_each_tile", "a tile is ", tiling.tile_rows, " x ", tiling.tile_cols,
                   " but must be at least 1 x 1");
  }
  if (options.team_size < 0) {
    detail::refuse("for_each_tile", "team_size is ", options.team_size, " but must not be negative");
  }
  if (const std::size_t most = max_scratch_bytes(on); options.scratch_bytes > most) {
    detail::refuse("for_each_tile", "scratch_bytes is ", options.scratch_bytes, " but a team on ",
                   detail::SpaceOf<On>::name(), " can have ", most);
  }
  if (tiling.count() > 0) {
    auto&& workspace = detail::workspace_of(on);
    detail::run_tile_queue(workspace, label, tiling, body, options.scratch_bytes, options.team_size);
  }
}

}  // namespace tessel
