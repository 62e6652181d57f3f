// Sizes for the queues. None of them changes a result.
#pragma once

#include <cstddef>

namespace tessel::detail::queue::tuning {

/// The default team on a GPU has a thread for each cell of a tile, up to this. Larger teams wait longer for
/// their slowest thread.
inline constexpr int max_default_threads = 128;
/// With few tiles, the slowest one is the whole time, so teams are larger.
inline constexpr int many_tiles_per_sm = 256;
inline constexpr int max_default_threads_for_few = 256;
/// For each team that fits a GPU.
inline constexpr int most_tiles_without_queue = 4;
/// The default team for tasks on a GPU, whose size Tessel cannot see.
inline constexpr int default_task_threads = 128;

/// A team keeps up to this many of the tasks that it spawns, in up to this many bytes of scratch.
inline constexpr int most_kept_tasks = 32;
inline constexpr std::size_t most_kept_bytes = 1024;
/// The scratch that max_scratch_bytes holds back for them, or for the tile at hand.
inline constexpr std::size_t own_scratch_bytes = 2048;

/// The shared ring is stocked with a task for every this many teams, so that one that runs dry need not wait.
inline constexpr int teams_per_stocked_task = 8;
/// While the ring is stocked, a team on a GPU looks at it once in this many cycles. All read one word: at 2,048
/// cycles, that doubles the time of small tasks on an H100.
inline constexpr unsigned look_interval = 32768;

}  // namespace tessel::detail::queue::tuning
