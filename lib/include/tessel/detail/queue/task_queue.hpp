// A task scheduler on persistent threads (Gupta, Stuart and Owens, 2012): teams stay resident, and run tasks and the
// tasks that those spawn until none is left.
//
//   1. One thread of a team takes the next task (task_leader.hpp): the newest of the team's own stack in scratch
//      (task_stack.hpp), or else one from the ring that all teams share (task_ring.hpp).
//   2. The whole team runs the body, which may push tasks on the stack. If that is full they go to the ring, or
//      once the ring is half full to the team's spill in global memory (task_spill.hpp).
//   3. While the ring is short of tasks, the leader donates the team's oldest.
//
// It is work donation, and not work stealing: no team reads another's stack, so stacks can stay in scratch.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/queue/persistent_teams.hpp>
#include <tessel/detail/queue/task_leader.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel {

template <class Task, class ExecutionSpace>
class Spawner;

}  // namespace tessel

namespace tessel::detail::queue {

template <class Exec, class Task, class Body>
struct TaskQueue {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Stack = TaskStack<Task>;
  /// Scratch starts on a multiple of 8.
  static constexpr std::size_t stack_bytes = sizeof(Stack) + alignof(Stack) - 8;
  static_assert(stack_bytes <= tuning::own_scratch_bytes);

  TaskJob<Task> job;
  Body body;

  TESSEL_FUNCTION void operator()(const Member& member) const {
    Stack& stack = *static_cast<Stack*>(member.team_scratch(0).get_shmem_aligned(sizeof(Stack), alignof(Stack)));
    const MemberTeam<Exec> team(member);
    TaskLeader<Exec, Task> leader(team, stack, job);
    if (team.leads()) {
      leader.start();
    }
    for (;;) {
      if (team.leads()) {
        stack.running = leader.advance() ? 1 : 0;
      }
      team.barrier();  // the task, and what its parent wrote, reach all threads
      if (stack.running == 0) {
        return;
      }
      const Task task = stack.current;
      const Member fresh = member;  // a member hands out its scratch only once, and a copy starts again
      Spawner<Task, Exec> spawn(team, stack, job.ring);
      body(fresh, task, spawn);
      team.barrier();  // the body has ended, with all its spawns, before any of them is passed on
    }
  }
};

/// Lays an empty ring over the workspace, and as many places again for the teams' spills.
template <class Task, class Exec>
void lay_out_tasks(Workspace<Exec>& workspace, TaskJob<Task>& job, int capacity, int teams) {
  const i64 slots = i64{capacity} + TaskRing<Task>::slack;
  BlockLayout layout;
  const auto counters = layout.add<RingCounters>(1);
  const auto turns = layout.add<u32>(slots);
  const auto epochs = layout.add<u32>(teams);
  const auto zeroed_words = static_cast<i64>(layout.bytes() / sizeof(u32));
  const auto entries = layout.add<typename TaskRing<Task>::Entry>(slots);
  const auto spills = layout.add<Task>(capacity);
  FaultRecord* const faults = workspace.fault_record();
  void* const block = workspace.acquire(layout.bytes());
  for_each_index(workspace, "tessel::queue::clear", zeroed_words, Zero<u32>{{static_cast<u32*>(block)}});
  job.ring = {counters.in(block), turns.in(block), epochs.in(block), entries.in(block), faults, capacity};
  job.spills = spills.in(block);
  job.spill_room = capacity / teams;
}

/// A team size of 0 means the default.
template <class Exec, class Task, class Body>
void run_task_queue(Workspace<Exec>& workspace, const std::string& label, Strided<const Task> first_tasks, i64 count,
                    const Body& body, LaunchConfig config, int capacity) {
  using Queue = TaskQueue<Exec, Task, Body>;
  Queue queue{{first_tasks, static_cast<u64>(count), {}, 0, nullptr, 0}, body};
  config.scratch_bytes += Queue::stack_bytes;
  if (config.most_threads == 0) {
    config.most_threads = is_gpu<Exec> ? tuning::default_task_threads : 1;
  }
  const PersistentTeams<Exec> teams(workspace.exec(), config, queue);
  lay_out_tasks(workspace, queue.job, capacity, teams.count());
  queue.job.wanted_stock = static_cast<int>(ceil_div(teams.at_once() - 1, tuning::teams_per_stocked_task));
  teams.launch(label, queue);
}

}  // namespace tessel::detail::queue
