// What one thread of a team does between two tasks. A team goes depth first through the tasks that it spawns, which
// touches only scratch. It gives the oldest, which tend to have the most work below them, to teams that have run dry.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/queue/spawner.hpp>

namespace tessel::detail {

template <class Task>
struct TaskJob {
  Strided<const Task> first_tasks;
  u64 first_count;
  TaskRing<Task> ring;
  /// Teams give tasks away while the ring's stock is below this.
  int wanted_stock;
};

template <class Exec, class Task>
class TaskLeader {
  using Stack = TaskStack<Task>;
  using Entry = typename TaskRing<Task>::Entry;

 public:
  TESSEL_FUNCTION TaskLeader(const MemberTeam<Exec>& team, Stack& stack, const TaskJob<Task>& job)
      : team_(team), stack_(stack), job_(job) {}

  TESSEL_FUNCTION void start() {
    stack_.top = stack_.bottom = 0;
    stack_.next_epoch = 1;
  }

  /// Sets the stack's current task. Returns false if there will be none.
  TESSEL_FUNCTION bool advance() {
    const u32 bottom = stack_.bottom;
    u32 waiting = stack_.top - bottom;
    if (waiting > smaller(Stack::room, static_cast<u32>(job_.ring.capacity))) {
      job_.ring.reach_epoch(team_.index(), stack_.next_epoch++);
      if (job_.ring.stopped()) {
        return false;
      }
      waiting = Stack::room;
    }
    if (waiting == 0) {
      return take_shared();
    }
    const u32 top = bottom + waiting - 1;
    stack_.top = top;
    stack_.current = stack_.kept[top % Stack::room];
    const int gift = waiting > 1 ? gift_from(static_cast<int>(waiting - 1)) : 0;
    if (gift == 0) {
      return true;
    }
    stack_.bottom = bottom + gift;
    return job_.ring.put(team_, gift, [&](int i) { return Entry{stack_.kept[(bottom + i) % Stack::room], -1, 0}; });
  }

 private:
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
  TESSEL_FUNCTION int gift_from(int spare) {
    constexpr int room = Stack::room;
    const int crowding = spare > room * 3 / 4 ? spare - room / 2 : 0;  // the next body needs room too
    const u32 now = device_ticks();
    if (has_device_ticks && !saw_need_ && now - last_look_ < queue_tuning::look_interval) {
      return crowding;
    }
    const int stock = job_.ring.stock();
    last_look_ = now;
    saw_need_ = stock < job_.wanted_stock;
    if (!saw_need_) {
      return crowding;
    }
    // Half, or as many as there are teams waiting.
    return larger(crowding, smaller(spare, larger((spare + 1) / 2, -stock)));
  }

  const MemberTeam<Exec>& team_;
  Stack& stack_;
  const TaskJob<Task>& job_;
  u64 unreported_ = 0;
  u32 last_look_ = 0;
  bool saw_need_ = true;
};

}  // namespace tessel::detail
