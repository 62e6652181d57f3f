// Queues for uneven work: of tiles, and of tasks that spawn tasks.
//
// Tiling, Tile, tiling_of and for_each_cell are in tessel/queue/tiling.hpp, and Spawner is in tessel/queue/spawner.hpp.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/queue/task_queue.hpp>
#include <tessel/detail/queue/tile_queue.hpp>
#include <tessel/tiling.hpp>
#include <type_traits>

namespace tessel {

struct QueueOptions {
  /// Level-0 scratch for each team, at most max_scratch_bytes. It may hold anything when a tile or task starts.
  std::size_t scratch_bytes = 0;
  /// An upper bound on a team's threads: Serial, for one, runs teams of one. 0 leaves the choice to Tessel.
  int team_size = 0;
  /// For run_tasks: how many spawned tasks may be waiting at once, from 1 to 2^30. The first tasks do not count.
  std::int64_t capacity = std::int64_t{1} << 20;
  /// How many teams to launch, whether or not they fit on the device together. 0 fills the device.
  int teams = 0;
};

/// The most scratch that for_each_tile and run_tasks can give a team on this instance or Context.
template <class On>
std::size_t max_scratch_bytes(const On& /*on*/) {
  return static_cast<std::size_t>(Kokkos::TeamPolicy<typename On::execution_space>::scratch_size_max(0)) -
         detail::queue_tuning::own_scratch_bytes;
}

namespace detail {

template <class On>
LaunchConfig launch_config(const char* function, const On& on, const QueueOptions& options) {
  if (options.team_size < 0) {
    throw_invalid(function, "team_size is ", options.team_size, " but must not be negative");
  }
  if (options.teams < 0) {
    throw_invalid(function, "teams is ", options.teams, " but must not be negative");
  }
  if (const std::size_t most = max_scratch_bytes(on); options.scratch_bytes > most) {
    throw_invalid(function, "scratch_bytes is ", options.scratch_bytes, " but a team on ", On::execution_space::name(),
                  " can have ", most);
  }
  return {options.scratch_bytes, options.team_size, options.teams};
}

inline void require_tiles(const Tiling& tiling) {
  const bool has_layers = tiling.layers != 1 || tiling.tile_layers != 1;
  const bool has_cols = has_layers || tiling.cols != 1 || tiling.tile_cols != 1;
  const auto shape = [&](i64 rows, i64 cols, i64 layers) {
    return std::to_string(rows) + (has_cols ? " x " + std::to_string(cols) : "") +
           (has_layers ? " x " + std::to_string(layers) : "");
  };
  const i64 thinnest = min(tiling.rows, min(tiling.cols, tiling.layers));
  if (thinnest < 0 || (thinnest > 0 && tiling.rows > INT64_MAX / tiling.cols / tiling.layers)) {
    throw_invalid("for_each_tile", "the domain is ", shape(tiling.rows, tiling.cols, tiling.layers),
                  " but must have 0 to 2^63 - 1 cells");
  }
  if (tiling.tile_rows < 1 || tiling.tile_cols < 1 || tiling.tile_layers < 1) {
    throw_invalid("for_each_tile", "a tile is ", shape(tiling.tile_rows, tiling.tile_cols, tiling.tile_layers),
                  " but must be at least ", shape(1, 1, 1));
  }
}

}  // namespace detail

/// Calls body(member, tile) once for each Tile, with a whole team. `member` is a Kokkos::TeamPolicy's member_type.
///
/// One launch, named `label`, keeps the device full: a team that finishes a tile takes the next of the Tiling's walk.
/// Tiles may run at once and end in any order, so a body must not wait for another tile. Throws std::invalid_argument
/// if an extent or an option is negative, a tile is empty, or the scratch is more than max_scratch_bytes.
template <class On, class Body>
void for_each_tile(On&& on, const std::string& label, const Tiling& tiling, const Body& body,
                   const QueueOptions& options = {}) {
  detail::require_tiles(tiling);
  const detail::LaunchConfig config = detail::launch_config("for_each_tile", on, options);
  if (tiling.count() > 0) {
    auto&& workspace = detail::workspace_of(on);
    detail::run_tile_queue(workspace, label, tiling, body, config);
  }
}

/// Calls body(member, task, spawn) with a whole team, once for each element of `first_tasks` and once for each task
/// that a body passes to `spawn`, a Spawner. A task is of any trivially copyable type of up to 256 bytes.
///
/// One launch, named `label`, runs them all, in any order and at once, so a body must not wait for another task. A task
/// starts after its parent's body has ended, and sees all that the parent and its ancestors wrote.
///
/// Throws std::invalid_argument if an option is out of range. If more tasks wait than the capacity, the run may stop
/// early; that is bad data, which a Context's wait() reports.
template <class On, class Tasks, class Body>
void run_tasks(On&& on, const std::string& label, const Tasks& first_tasks, const Body& body,
               const QueueOptions& options = {}) {
  using Task = detail::ElementOf<Tasks>;
  constexpr bool fit = detail::is_input<Tasks, 1> && std::is_trivially_copyable_v<Task> &&
                       sizeof(Task) <= detail::max_task_bytes && alignof(Task) <= 64;
  static_assert(fit,
                "tessel::run_tasks: first_tasks must be a rank-1 View of a trivially copyable type of up to 256 "
                "bytes, aligned to at most 64");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Tasks>,
                "tessel::run_tasks: the execution space cannot access first_tasks");
  if constexpr (fit) {
    const detail::LaunchConfig config = detail::launch_config("run_tasks", on, options);
    if (options.capacity < 1 || options.capacity > std::int64_t{1} << 30) {
      detail::throw_invalid("run_tasks", "capacity is ", options.capacity, " but must be from 1 to 2^30");
    }
    if (detail::length(first_tasks) > 0) {
      auto&& workspace = detail::workspace_of(on);
      detail::run_task_queue(workspace, label, detail::strided<const Task>(first_tasks), detail::length(first_tasks),
                             body, config, static_cast<int>(options.capacity));
      detail::report_faults_unless_context<On>(workspace);
    }
  }
}

}  // namespace tessel
