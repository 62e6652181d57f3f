// What one thread of a team does between two tasks. A team goes depth first through the tasks that it spawns, which
// mostly touches only scratch. It gives the oldest, which tend to have the most work below them, to teams that have run
// dry.
#pragma once

#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/queue/task_stack.hpp>

namespace tessel::detail::queue {

template <class Task>
struct TaskJob {
  Strided<const Task> first_tasks;
  u64 first_count;
  TaskRing<Task> ring;
  /// Teams give tasks away while the ring's stock is below this.
  int wanted_stock;
  /// `spill_room` places for each team.
  Task* spills;
  u32 spill_room;
};

template <class Exec, class Task>
class TaskLeader {
  using Stack = TaskStack<Task>;

 public:
  TESSEL_FUNCTION TaskLeader(const MemberTeam<Exec>& team, Stack& stack, const TaskJob<Task>& job)
      : team_(team), stack_(stack), job_(job) {}

  TESSEL_FUNCTION void start() {
    stack_.top = stack_.bottom = 0;
    stack_.next_epoch = 1;
    stack_.spill = {job_.spills + i64{team_.index()} * job_.spill_room, job_.spill_room, 0, 0, 0};
  }

  /// Sets the stack's current task. Returns false if there will be none.
  TESSEL_FUNCTION bool advance() {
    const u32 bottom = stack_.bottom;
    u32 waiting = stack_.top - bottom;
    if (waiting - 1 >= usual_waiting_) {
      if (waiting > most_kept()) {
        job_.ring.reach_epoch(team_.index(), stack_.next_epoch++);
        if (job_.ring.stopped()) {
          return false;
        }
        waiting = spill_kept() ? 0 : Stack::room;
      }
      if (stack_.spill.size > 0) {
        return advance_above_spill(waiting);
      }
      if (waiting == 0) {
        return take_shared();
      }
    }
    take_kept(bottom + waiting - 1);
    const int donation = waiting > 1 ? donation_from(static_cast<int>(waiting - 1)) : 0;
    if (donation == 0) {
      return true;
    }
    stack_.bottom = bottom + donation;
    return donate(donation, [&](Task& task, int i) { task = stack_.kept[(bottom + i) % Stack::room]; });
  }

 private:
  TESSEL_FUNCTION u32 most_kept() const { return min(Stack::room, static_cast<u32>(job_.ring.capacity)); }

  TESSEL_FUNCTION void take_kept(u32 newest) {
    stack_.top = newest;
    stack_.current = stack_.kept[newest % Stack::room];
  }

  /// `advance` while the oldest tasks are on the spill. Scratch holds `waiting` newer ones.
  TESSEL_FUNCTION bool advance_above_spill(u32 waiting) {
    TaskSpill<Task>& spill = stack_.spill;
    if (waiting > 0) {
      take_kept(stack_.bottom + waiting - 1);
    } else {
      stack_.top = stack_.bottom;
      copy_task(stack_.current, spill[--spill.size]);
    }
    const int donation = spill.size > 0 ? min(donation_from(static_cast<int>(spill.size)), tuning::most_kept_tasks) : 0;
    const bool running = donation == 0 || donate(donation, [&](Task& task, int i) { copy_task(task, spill[i]); });
    spill.oldest = spill.place_of(donation);
    spill.size -= donation;
    usual_waiting_ = spill.size > 0 ? 0 : most_kept();
    return running;
  }

  /// Returns false if the run has stopped.
  template <class SetTask>
  TESSEL_FUNCTION bool donate(int count, const SetTask& set_task) {
    const int stock = job_.ring.put(team_, count, set_task);
    note_stock(stock);
    return stock != TaskRing<Task>::halted;
  }

  TESSEL_FUNCTION void note_stock(int stock) { crowded_above_ = job_.ring.half_full(stock) ? INT32_MAX : +crowded; }

  /// If the last body put tasks on the spill, moves those in scratch into the gap below them, and returns true.
  TESSEL_FUNCTION bool spill_kept() {
    TaskSpill<Task>& spill = stack_.spill;
    const u32 arrivals = spill.arrivals;
    spill.arrivals = 0;
    if (arrivals == 0 || spill.size + Stack::room >= spill.room) {
      return false;
    }
    TESSEL_UNROLL_BY(1)
    for (u32 i = 0; i < Stack::room; ++i) {
      copy_task(spill[spill.size + i], stack_.kept[(stack_.bottom + i) % Stack::room]);
    }
    spill.size = min(spill.size + Stack::room + arrivals, spill.room);
    return true;
  }

  TESSEL_FUNCTION bool take_shared() {
    const TaskRing<Task>& ring = job_.ring;
    const u64 ticket = add_relaxed(&ring.counters->takes.word, u64{1});
    if (ring.stopped()) {
      return false;
    }
    // Only a team that has to wait need tell what it has finished.
    const auto report = [&] {
      if (unreported_ > 0) {
        ring.finish(unreported_, job_.first_count);
        unreported_ = 0;
      }
    };
    if (ticket < job_.first_count) {
      stack_.current = job_.first_tasks[static_cast<i64>(ticket)];
    } else if (!ring.take(team_, ticket - job_.first_count, stack_.current, report)) {
      return false;
    }
    ++unreported_;
    saw_need_ = true;  // this team has just run dry, and others may have
    return true;
  }

  /// How many of its `spare` tasks the team should put in the ring.
  TESSEL_FUNCTION int donation_from(int spare) {
    const auto crowding = [&] { return spare > crowded_above_ ? spare - static_cast<int>(Stack::room / 2) : 0; };
    const u32 now = device_ticks();
    if (has_device_ticks && !saw_need_ && now - last_look_ < tuning::look_interval) {
      return crowding();
    }
    const int stock = job_.ring.stock();
    last_look_ = now;
    note_stock(stock);
    saw_need_ = stock < job_.wanted_stock;
    if (!saw_need_) {
      return crowding();
    }
    // Half, or as many as there are teams waiting.
    return max(crowding(), min(spare, max((spare + 1) / 2, -stock)));
  }

  /// With more spare tasks, the next body would find too little room in scratch.
  static constexpr int crowded = Stack::room * 3 / 4;

  const MemberTeam<Exec>& team_;
  Stack& stack_;
  const TaskJob<Task>& job_;
  u64 unreported_ = 0;
  u32 last_look_ = 0;
  bool saw_need_ = true;
  /// `crowded`, unless the ring was half full when last seen.
  int crowded_above_ = crowded;
  /// From one to this many tasks in scratch need none of advance's rare steps. With tasks on the spill, that is never.
  u32 usual_waiting_ = most_kept();
};

}  // namespace tessel::detail::queue
