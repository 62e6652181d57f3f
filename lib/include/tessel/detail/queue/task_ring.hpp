// The task ring: a bounded multi-producer, multi-consumer queue in global memory, through which teams hand each other
// tasks. Each slot has a sequence number, its turn, as in Vyukov's bounded queue. Unlike there, producers and consumers
// take tickets by fetch-and-add and then wait for their slot, so there is no compare-and-swap loop to contend in.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/member_team.hpp>
#include <tessel/detail/backend/report_fault.hpp>

namespace tessel::detail::queue {

/// All start as zero. Each has a cache line to itself.
struct RingCounters {
  template <class Word>
  struct Line {
    Word word;
    char gap[128 - sizeof(Word)];
  };

  /// Tickets given to teams that want a task. The lowest are for the first tasks, which are not in the ring.
  Line<u64> takes;
  /// Tickets given for tasks that go into the ring.
  Line<u64> puts;
  /// Signed: the tasks in the ring that no team has a ticket for, or minus the teams that wait for one.
  Line<u32> stock;
  /// Tasks put in the ring, less those finished, first tasks included. A task is finished when the descendants that its
  /// team kept are too.
  Line<u64> unfinished;
  /// Set when all is done, or the ring has overflowed. It ends every wait.
  Line<u32> stop;
};

/// Put number t goes to slot t % slots, for the team whose ticket has the same number. A slot's turn is 2 * lap while
/// it is free for that lap, and one more while it is full.
///
/// Every wait is for the holder of a ticket, who has started. A put waits only for a slot that was claimed a lap ago.
template <class Task>
struct TaskRing {
  /// Slots beyond the capacity: more than a warp's lanes or a team's donation, so that those never wait for each other.
  static constexpr int slack = 1024;
  static constexpr int halted = INT32_MIN;

  struct Entry {
    Task task;
    /// Unless `parent` is negative, the task may start only once that team's `epochs` word has reached `epoch`.
    int parent;
    u32 epoch;
  };

  RingCounters* counters;
  u32* turns;   // starts as zeros
  u32* epochs;  // likewise
  Entry* entries;
  FaultRecord* faults;
  int capacity;

  TESSEL_FUNCTION bool stopped() const { return load_relaxed(&counters->stop.word) != 0; }
  TESSEL_FUNCTION int stock() const { return static_cast<int>(load_relaxed(&counters->stock.word)); }
  /// Once the ring is half full, tasks that overflow a stack go to the team's spill. The other half is for teams whose
  /// spill is full too.
  TESSEL_FUNCTION bool half_full(int with_stock) const { return with_stock >= capacity / 2; }

  TESSEL_FUNCTION void overflow() const {
    report_fault(faults, DataFault::full_queue);
    store_relaxed(&counters->stop.word, 1U);
  }

  /// Puts in `count` tasks, which set_task(task, i) writes, with this parent and epoch. Whoever takes one sees what the
  /// caller has written, and what its team wrote before a barrier. Returns the stock after that, or `halted`
  /// if the run has stopped.
  template <class Team, class SetTask>
  TESSEL_FUNCTION int put(const Team& team, int count, const SetTask& set_task, int parent = -1, u32 epoch = 0) const {
    const auto before = static_cast<int>(add_relaxed(&counters->stock.word, static_cast<u32>(count)));
    const Place first = place_of(add_relaxed(&counters->puts.word, static_cast<u64>(count)));
    add_relaxed(&counters->unfinished.word, static_cast<u64>(count));
    if (before > capacity - count) {
      overflow();
      return halted;
    }
    Place place = first;
    TESSEL_UNROLL_BY(1)
    for (int i = 0; i < count; ++i, place = after(place)) {
      const auto is_free = [&] { return load_relaxed(turns + place.slot) == static_cast<u32>(2 * place.lap); };
      if (place.lap > 0 && !await(team, is_free)) {
        return halted;
      }
      Entry& entry = entries[place.slot];
      set_task(entry.task, i);
      entry.parent = parent;
      entry.epoch = epoch;
    }
    device_fence();  // the entries, and all that their parents wrote, before the turns
    place = first;
    TESSEL_UNROLL_BY(1)
    for (int i = 0; i < count; ++i, place = after(place)) {
      store_relaxed(turns + place.slot, static_cast<u32>(2 * place.lap + 1));
    }
    return before + count;
  }

  /// Sets `task` to put number `number`, once it may start. Calls idle() first if it has not come yet. Returns false if
  /// the run has stopped.
  template <class Team, class Idle>
  TESSEL_FUNCTION bool take(const Team& team, u64 number, Task& task, const Idle& idle) const {
    add_relaxed(&counters->stock.word, ~0U);
    const Place place = place_of(number);
    const auto is_full = [&] { return load_relaxed(turns + place.slot) == static_cast<u32>(2 * place.lap + 1); };
    if (is_full()) {
      device_fence();  // as await's
    } else {
      idle();
      if (!await(team, is_full)) {
        return false;
      }
    }
    const Entry entry = entries[place.slot];
    task = entry.task;
    device_fence();  // the entry is read before the next lap may write it
    store_relaxed(turns + place.slot, static_cast<u32>(2 * place.lap + 2));
    // The slot is free by now, because the parent may need it before it ends.
    return entry.parent < 0 ||
           await(team, [&] { return static_cast<int>(load_relaxed(epochs + entry.parent) - entry.epoch) >= 0; });
  }

  /// Lets the tasks start that a team put in with this epoch.
  TESSEL_FUNCTION void reach_epoch(int team, u32 epoch) const {
    device_fence();  // all that their parent wrote, before the epoch
    store_relaxed(epochs + team, epoch);
  }

  /// Counts tasks as finished, and stops the run if no other is left.
  TESSEL_FUNCTION void finish(u64 count, u64 first_tasks) const {
    if (add_relaxed(&counters->unfinished.word, 0 - count) + first_tasks == count) {
      store_relaxed(&counters->stop.word, 1U);
    }
  }

 private:
  struct Place {
    u64 lap;
    u32 slot;
  };

  TESSEL_FUNCTION u32 slots() const { return static_cast<u32>(capacity + slack); }

  TESSEL_FUNCTION Place place_of(u64 number) const {
    const u64 lap = number < slots() ? 0 : number / slots();
    return {lap, static_cast<u32>(number - lap * slots())};
  }

  TESSEL_FUNCTION Place after(const Place& place) const {
    return place.slot + 1 < slots() ? Place{place.lap, place.slot + 1} : Place{place.lap + 1, 0};
  }

  /// Polls until ready(), and then sees what was written before that flag. Returns false if the run stops first.
  template <class Team, class Ready>
  TESSEL_FUNCTION bool await(const Team& team, const Ready& ready) const {
    constexpr u32 polls_per_look = 4;  // all teams share the stop word, but each has a turn of its own
    for (u32 polls = 0; !ready(); ++polls) {
      if (polls % polls_per_look == polls_per_look - 1 && stopped()) {
        return false;
      }
      team.rest(polls);
    }
    device_fence();
    return true;
  }
};

}  // namespace tessel::detail::queue
