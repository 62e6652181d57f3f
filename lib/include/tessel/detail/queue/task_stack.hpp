// Where a body's new tasks go: onto its team's stack in scratch. If that is full they go into the ring, and once the
// ring is half full onto the team's spill, because a ring alone would go breadth first.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/queue/task_ring.hpp>
#include <tessel/detail/queue/task_spill.hpp>
#include <tessel/detail/queue/tuning.hpp>

namespace tessel {
namespace detail {

inline constexpr std::size_t max_task_bytes = 256;

/// A power of two, so that places can wrap at 2^32.
constexpr u32 kept_tasks(std::size_t task_bytes) {
  u32 room = queue_tuning::most_kept_tasks;
  while (room > 1 && room * task_bytes > queue_tuning::most_kept_bytes) {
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

template <class Exec, class Task, class Body>
struct TaskQueue;

}  // namespace detail

/// The `spawn` that run_tasks gives a body. It is valid until the body returns.
template <class Task, class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Spawner {
 public:
  /// Adds a task, which starts after all threads of the team have left this body. Any thread may call it, any number of
  /// times; a call by every thread adds a task for each.
  TESSEL_FUNCTION void operator()(const Task& task) const {
    const detail::u32 place = detail::add_relaxed(&stack_.top, 1U);
    const detail::u32 waiting = place - stack_.bottom;
    if (waiting >= static_cast<detail::u32>(ring_.capacity)) {
      ring_.overflow();
    } else if (waiting < Stack::room) {
      stack_.kept[place % Stack::room] = task;
    } else if (!ring_.half_full(ring_.stock()) || !spilled(task)) {
      ring_.put(
          team_, 1, [&](Task& place_in_ring, int /*i*/) { place_in_ring = task; }, team_.index(), stack_.next_epoch);
    }
  }

 private:
  using Team = detail::MemberTeam<ExecutionSpace>;
  using Stack = detail::TaskStack<Task>;
  using Ring = detail::TaskRing<Task>;

  template <class Exec, class AnyTask, class Body>
  friend struct detail::TaskQueue;

  TESSEL_FUNCTION Spawner(const Team& team, Stack& stack, const Ring& ring) : team_(team), stack_(stack), ring_(ring) {}

  /// Leaves a gap for the tasks in scratch, which are older. The leader moves them there after the body.
  TESSEL_FUNCTION bool spilled(const Task& task) const {
    detail::TaskSpill<Task>& spill = stack_.spill;
    const detail::u32 place = spill.size + Stack::room + detail::add_relaxed(&spill.arrivals, 1U);
    if (place < spill.room) {
      spill[place] = task;
    }
    return place < spill.room;
  }

  const Team& team_;
  Stack& stack_;
  const Ring& ring_;
};

}  // namespace tessel
