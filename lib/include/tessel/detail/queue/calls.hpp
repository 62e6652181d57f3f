// The calls of tessel/queue.hpp, whose QueueOptions is the `Options` here.
#pragma once

#include <string>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/queue/task_queue.hpp>
#include <tessel/detail/queue/tile_queue.hpp>
#include <type_traits>

namespace tessel::detail::queue {

template <class Exec>
std::size_t scratch_limit() {
  return static_cast<std::size_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0)) - tuning::own_scratch_bytes;
}

template <class Exec, class Options>
LaunchConfig launch_config(const char* function, const Options& options) {
  if (options.team_size < 0) {
    throw_invalid(function, "team_size is ", options.team_size, " but must not be negative");
  }
  if (options.teams < 0) {
    throw_invalid(function, "teams is ", options.teams, " but must not be negative");
  }
  if (const std::size_t most = scratch_limit<Exec>(); options.scratch_bytes > most) {
    throw_invalid(function, "scratch_bytes is ", options.scratch_bytes, " but a team on ", Exec::name(), " can have ",
                  most);
  }
  return {options.scratch_bytes, options.team_size, options.teams};
}

template <class Tiling>
void require_tiles(const Tiling& tiling) {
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

template <class On, class Tiling, class Body, class Options>
void run_tiles(On& on, const std::string& label, const Tiling& tiling, const Body& body, const Options& options) {
  require_tiles(tiling);
  const LaunchConfig config = launch_config<SpaceOf<On>>("for_each_tile", options);
  if (tiling.count() > 0) {
    auto&& workspace = workspace_of(on);
    run_tile_queue(workspace, label, tiling, body, config);
  }
}

template <class On, class Tasks, class Body, class Options>
void run_task_tree(On& on, const std::string& label, const Tasks& first_tasks, const Body& body,
                   const Options& options) {
  using Task = ElementOf<Tasks>;
  constexpr bool fit =
      is_input<Tasks, 1> && std::is_trivially_copyable_v<Task> && sizeof(Task) <= max_task_bytes && alignof(Task) <= 64;
  static_assert(fit,
                "tessel::run_tasks: first_tasks must be a rank-1 View of a trivially copyable type of up to 256 "
                "bytes, aligned to at most 64");
  static_assert(can_reach<SpaceOf<On>, Tasks>, "tessel::run_tasks: the execution space cannot access first_tasks");
  if constexpr (fit) {
    const LaunchConfig config = launch_config<SpaceOf<On>>("run_tasks", options);
    if (options.capacity < 1 || options.capacity > std::int64_t{1} << 30) {
      throw_invalid("run_tasks", "capacity is ", options.capacity, " but must be from 1 to 2^30");
    }
    if (length(first_tasks) > 0) {
      auto&& workspace = workspace_of(on);
      run_task_queue(workspace, label, strided<const Task>(first_tasks), length(first_tasks), body, config,
                     static_cast<int>(options.capacity));
      report_faults_unless_context<On>(workspace);
    }
  }
}

}  // namespace tessel::detail::queue
