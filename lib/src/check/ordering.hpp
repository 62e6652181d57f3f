// Which accesses of one launch come before which: by barriers, by lane collectives, and by fences around a flag.
#pragma once

#include <cstdint>
#include <tessel/detail/reference/fibers.hpp>
#include <unordered_map>
#include <vector>

#include "check/clock.hpp"

namespace tessel::detail::check {

/// Who made an access, when, and from which site. Agents number the fibers of the whole league. Time 0 means no access.
struct Stamp {
  u32 agent = 0;
  u32 time = 0;
  u32 site = 0;
};

/// Time advances at each meeting and fence. Barriers need only the time of the last, so clocks stay empty in a kernel
/// that has no fence.
class Ordering {
 public:
  struct Thread {
    u32 agent = 0;
    u32 first_lane = 0;  // agents
    u32 first_of_team = 0;
    u32 lanes_met = 0;  // times
    u32 team_met = 0;
    /// What comes before this thread's accesses; what will after its next fence; and what its flags publish.
    Clock acquired;
    Clock seen;
    Clock released;
  };

  Ordering(int slots, int team_size, int lanes) : team_size_(team_size), lanes_(lanes), threads_(slots) {}

  [[nodiscard]] bool has_published() const { return published_; }
  Thread& thread(int slot) { return threads_[slot]; }
  [[nodiscard]] Stamp stamp(const Thread& thread, u32 site) const { return {thread.agent, now_, site}; }

  void start_team(int room, i64 team) {
    const u32 first = static_cast<u32>(team) * team_size_;
    for (u32 rank = 0; rank < team_size_; ++rank) {
      Thread& thread = threads_[room * team_size_ + rank];
      thread.agent = first + rank;
      thread.first_lane = lanes_ == 1 ? thread.agent : first + rank / lanes_ * lanes_;
      thread.first_of_team = first;
      thread.lanes_met = thread.team_met = 0;
      if (published_) {
        thread.acquired = thread.seen = thread.released = {};
      }
    }
  }

  /// An atomic access goes to the memory that all threads share, so it needs no fence after a flag.
  [[nodiscard]] bool comes_before(const Stamp& earlier, const Thread& thread, bool atomic) const {
    return earlier.time == 0 || earlier.agent == thread.agent ||
           (earlier.agent - thread.first_of_team < team_size_ && earlier.time < thread.team_met) ||
           (earlier.agent - thread.first_lane < lanes_ && earlier.time < thread.lanes_met) ||
           holds(thread.acquired, earlier) || (atomic && holds(thread.seen, earlier));
  }

  /// 0 for lanes of one thread, 1 for threads of one team, and 2 for others.
  [[nodiscard]] int distance(const Stamp& a, const Stamp& b) const {
    if (a.agent / team_size_ != b.agent / team_size_) {
      return 2;
    }
    return a.agent / lanes_ != b.agent / lanes_ ? 1 : 0;
  }

  void meet(reference::fibers::Group group, int first, int count) {
    ++now_;
    Thread* const begin = &threads_[first];
    for (Thread* thread = begin; thread != begin + count; ++thread) {
      (group == reference::fibers::Group::team ? thread->team_met : thread->lanes_met) = now_;
    }
    if (!published_) {
      return;
    }
    for (Clock Thread::*const clock : {&Thread::acquired, &Thread::seen, &Thread::released}) {
      for (int i = 1; i < count; ++i) {
        (begin->*clock).merge(begin[i].*clock, budget_);
      }
      for (int i = 1; i < count; ++i) {
        begin[i].*clock = begin->*clock;
      }
    }
  }

  void acquire(Thread& thread) { thread.acquired.merge(thread.seen, budget_); }

  void release(Thread& thread) {
    published_ = true;
    thread.released.merge(thread.acquired, budget_);
    thread.released.raise(key(thread.first_of_team, team_level), thread.team_met, budget_);
    thread.released.raise(key(thread.first_lane, thread_level), thread.lanes_met, budget_);
    thread.released.raise(key(thread.agent, lane_level), ++now_, budget_);
  }

  /// Once clocks keep only their latest time, flags are not told apart either.
  void load_flag(Thread& thread, std::uintptr_t address) {
    if (budget_.is_spent()) {
      thread.seen.raise(0, now_, budget_);
    } else if (const auto flag = flags_.find(address); flag != flags_.end()) {
      thread.seen.merge(flag->second, budget_);
    }
  }

  /// An update passes on what the flag held; a store replaces it.
  void store_flag(const Thread& thread, std::uintptr_t address, bool update) {
    if (budget_.is_spent()) {
      return;
    }
    if (!update) {
      flags_.erase(address);
    }
    if (!thread.released.empty()) {
      flags_[address].merge(thread.released, budget_);
    }
  }

 private:
  enum Level { team_level, thread_level, lane_level };

  static u64 key(u32 first_agent, Level level) { return u64{first_agent} << 2 | level; }

  [[nodiscard]] bool holds(const Clock& clock, const Stamp& stamp) const {
    return !clock.empty() && (stamp.time < clock.at(key(stamp.agent, lane_level)) ||
                              stamp.time < clock.at(key(stamp.agent / lanes_ * lanes_, thread_level)) ||
                              stamp.time < clock.at(key(stamp.agent / team_size_ * team_size_, team_level)));
  }

  u32 team_size_;
  u32 lanes_;
  u32 now_ = 1;
  bool published_ = false;
  Clock::Budget budget_;
  std::vector<Thread> threads_;
  std::unordered_map<std::uintptr_t, Clock> flags_;
};

}  // namespace tessel::detail::check
