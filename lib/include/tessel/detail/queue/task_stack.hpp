// Where a body's new tasks go: onto its team's stack in scratch. If that is full they go into the ring, and once the
// ring is half full onto the team's spill, because a ring alone would go breadth first.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/queue/task_ring.hpp>
#include <tessel/detail/queue/task_spill.hpp>
#include <tessel/detail/queue/tuning.hpp>

namespace tessel::detail::queue {

inline constexpr std::size_t max_task_bytes = 256;

/// A power of two, so that places can wrap at 2^32.
constexpr u32 kept_tasks(std::size_t task_bytes) {
  u32 room = tuning::most_kept_tasks;
  while (room > 1 && room * task_bytes > tuning::most_kept_bytes) {
    room /= 2;
  }
  return room;
}

/// The tasks that a team keeps for itself: places [bottom, top), modulo the room. While a body runs, only `top` moves,
/// and it also counts the tasks that did not fit. Between bodies, the stack belongs to the team's leader.
template <class Task>
struct alignas(alignof(Task) > 8 ? alignof(Task) : 8) TaskStack {
  static constexpr u32 room = kept_tasks(sizeof(Task));

  u32 top;
  u32 bottom;
  /// What the team's epoch will be once the running body has ended, if that puts tasks in the ring.
  u32 next_epoch;
  /// Whether `current` is a task to run.
  u32 running;
  TaskSpill<Task> spill;
  Task current;
  Task kept[room];
};

/// Leaves a gap for the tasks in scratch, which are older. The leader moves them there after the body.
template <class Task>
TESSEL_FUNCTION bool try_spill(TaskStack<Task>& stack, const Task& task) {
  TaskSpill<Task>& spill = stack.spill;
  const u32 place = spill.size + TaskStack<Task>::room + add_relaxed(&spill.arrivals, 1U);
  if (place < spill.room) {
    spill[place] = task;
  }
  return place < spill.room;
}

/// By any thread of a team whose body is running.
template <class Team, class Task>
TESSEL_FUNCTION void push_task(const Team& team, TaskStack<Task>& stack, const TaskRing<Task>& ring, const Task& task) {
  const u32 place = add_relaxed(&stack.top, 1U);
  const u32 waiting = place - stack.bottom;
  if (waiting >= static_cast<u32>(ring.capacity)) {
    ring.overflow();
  } else if (waiting < TaskStack<Task>::room) {
    stack.kept[place % TaskStack<Task>::room] = task;
  } else if (!ring.half_full(ring.stock()) || !try_spill(stack, task)) {
    ring.put(
        team, 1, [&](Task& place_in_ring, int /*i*/) { place_in_ring = task; }, team.index(), stack.next_epoch);
  }
}

}  // namespace tessel::detail::queue
