// Queues for uneven work: of tiles, which tessel/tiling.hpp describes, and of tasks that spawn tasks.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/queue/calls.hpp>
#include <tessel/tiling.hpp>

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
  return detail::queue::scratch_limit<typename On::execution_space>();
}

/// Calls body(member, tile) once for each Tile, with a whole team. `member` is a Kokkos::TeamPolicy's member_type.
///
/// One launch, named `label`, keeps the device full: a team that finishes a tile takes the next of the Tiling's walk.
/// Tiles may run at once and end in any order, so a body must not wait for another tile. Throws std::invalid_argument
/// if an extent or an option is negative, a tile is empty, or the scratch is more than max_scratch_bytes.
template <class On, class Body>
void for_each_tile(On&& on, const std::string& label, const Tiling& tiling, const Body& body,
                   const QueueOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::for_each_tile");
  detail::queue::run_tiles(on, label, tiling, body, options);
}

/// The `spawn` that run_tasks gives a body. It is valid until the body returns.
template <class Task, class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Spawner {
 public:
  /// Adds a task, which starts after all threads of the team have left this body. Any thread may call it, any number of
  /// times; a call by every thread adds a task for each.
  TESSEL_FUNCTION void operator()(const Task& task) const { detail::queue::push_task(team_, stack_, ring_, task); }

 private:
  using Team = detail::MemberTeam<ExecutionSpace>;
  using Stack = detail::queue::TaskStack<Task>;
  using Ring = detail::queue::TaskRing<Task>;

  template <class Exec, class AnyTask, class Body>
  friend struct detail::queue::TaskQueue;

  TESSEL_FUNCTION Spawner(const Team& team, Stack& stack, const Ring& ring) : team_(team), stack_(stack), ring_(ring) {}

  const Team& team_;
  Stack& stack_;
  const Ring& ring_;
};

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
  const detail::ProfilingRegion region("tessel::run_tasks");
  detail::queue::run_task_tree(on, label, first_tasks, body, options);
}

}  // namespace tessel
