// Follows one launch under check: takes the scheduler's events and the compiler's callbacks, and notes faults.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "check/evidence.hpp"
#include "check/guard.hpp"
#include "check/lockstep.hpp"
#include "check/memory_check.hpp"
#include "check/ordering.hpp"
#include "check/program/kernel_accesses.hpp"
#include "check/quiet_reads.hpp"
#include "check/stall_meter.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::check {

enum class AtomicKind { load, store, exchange, update, compare_and_swap };

struct Atomic {
  AtomicKind kind;
  bool acquires;
  bool releases;
};

/// It is too large for a small stack.
class Watcher final : public reference::fibers::Observer {
 public:
  /// In a whole program, `accesses` sees each access first. Unless the launch is watched `in_full`, that is all that a
  /// plain one costs, and neither races nor unwritten memory are found.
  Watcher(Notebook& notebook, reference::fibers::Launch& launch, Pulse& pulse, KernelAccesses* accesses = nullptr,
          bool in_full = true);

  /// Returns whether all threads have ended.
  bool run();
  [[nodiscard]] bool saw_instrumented_code() const { return instrumented_ || until_count_ != uncounted_loads; }
  [[nodiscard]] bool is_in_full() const { return in_full_; }
  [[nodiscard]] std::vector<LaunchOutput> outputs() const { return memory_.outputs(); }
  [[nodiscard]] bool saw_write_to(Address line) { return memory_.saw_write_to(line); }

  // The kernel's code calls these, before it does what they name. `code` is the address that the call returns to.
  void call(const void* code) {
    instrumented_ = true;
    thread_->context = notebook_.sites.at(thread_->context, code);
  }
  void return_from_call() { thread_->context = notebook_.sites.caller(thread_->context); }
  /// Returns whether a load needs nothing, as most do not. One in so many is turned down, to count the others' time.
  [[gnu::always_inline]] bool repeats_load(Address address, std::size_t bytes) {
    return quiet_.have(address, bytes) && --until_count_ > 0;
  }
  /// Returns whether it has dealt with a plain access. It calls nothing that may be instrumented.
  [[gnu::always_inline]] bool passes(Address address, std::size_t bytes, bool write) {
    if (--until_count_ <= 0 || (write && (in_full_ || is_in_lockstep()) && !contains(thread_->stack, address))) {
      return false;
    }
    const bool is_quiet = contains(thread_->stack, address) || contains(work_.kernel.closure, address) ||
                          (!in_full_ && accesses_->try_note(address, bytes, write ? Use::write : Use::read));
    if (is_quiet && !write) {
      quiet_.add(address, bytes);
    }
    return is_quiet;
  }
  void plain(Address address, std::size_t bytes, bool write, const void* code);
  void volatile_access(Address address, std::size_t bytes, bool write, const void* code);
  void atomic(Address address, std::size_t bytes, const Atomic& operation, const void* code);
  void after_atomic(bool changed);
  void fence();
  void count_vector_loops(int change) { thread_->vector_loops += change; }
  /// The kernel has allocated this.
  void own(reference::fibers::Bytes block);
  /// Between these, plain accesses make up one atomic operation, under a lock that is not instrumented.
  void lock(Address address);
  void unlock(Address address);

  // These end the launch, from within the running fiber.
  [[noreturn]] void stop_at_signal(int signal, Address address);
  [[noreturn]] void stop_at_abort(const std::string& message, const void* code);
  [[noreturn]] void stop_at_hang(const std::string& explanation);

  /// Why the launch ended early, if that was for no kind of Fault.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  enum class State { running, waiting, ended };

  struct Load {
    Address address = 0;
    u32 site = 0;
  };

  struct Thread {
    reference::fibers::Bytes stack;
    Ordering::Thread* order = nullptr;
    State state = State::running;
    u32 context = 0;  // the site of the current call
    u32 waiting_site = 0;
    reference::fibers::WaitingPlace waiting_place{};
    int vector_loops = 0;  // that it is within
    int fruitless_atomics = 0;
    u32 loads = 0;
    u32 loads_at_fence = 0;
    std::array<Load, 4> last_loads{};
  };

  void team_starts(int room, i64 team) override;
  void enters(int slot) override;
  void ends() override;
  void polls() override;
  void idles() override { lockstep_.end_if_waiting(); }
  void waits(const reference::fibers::WaitingPlace& place, int first_waiting) override;
  void met(reference::fibers::Group group, int first, int count) override;

  [[nodiscard]] bool is_private(Address address, bool write) const;
  /// Returns whether the access needs `check`.
  bool screen(Address address, std::size_t bytes, Use use, const void* code);
  void release();
  /// Counts the accesses that have passed since it last did.
  void count_passed();
  [[noreturn]] void stop();
  [[nodiscard]] bool is_in_lockstep() const { return lockstep_.is_on() && thread_->vector_loops == 0; }
  void store_in_lockstep(Address address);
  void spend(u32 cost);
  void give_way(bool polling);
  void take_turns(bool at_random);
  void check(Address address, std::size_t bytes, Access access, bool uses_value, const void* code);
  /// The site of the thread's last load of this address, if it is among its `count` latest loads; otherwise 0.
  [[nodiscard]] u32 recent_load(Address address, u32 count) const;
  void note_load(Address address);
  /// For a load that may be part of an atomic under a lock: notes which of the thread's latest loads it repeats.
  void note_reload(Address address, std::size_t bytes);
  [[nodiscard]] Suspect waiter(const Thread& thread) const;
  bool note_abandoned_meeting();

  static constexpr int uncounted_loads = 1024;
  int until_count_ = uncounted_loads;

  Notebook& notebook_;
  reference::fibers::Launch& launch_;
  const reference::fibers::Work& work_;
  Pulse& pulse_;
  Ordering ordering_;
  MemoryCheck memory_;
  StallMeter stall_;
  reference::fibers::Dice dice_;
  std::vector<Thread> threads_;
  Thread* thread_ = nullptr;
  KernelAccesses* accesses_;
  bool in_full_;
  Lockstep lockstep_;
  u32 since_turn_ = 0;
  bool after_store_ = false;
  bool locked_ = false;
  PendingStore locked_store_;
  bool changed_while_locked_ = false;
  bool instrumented_ = false;
  bool stopped_ = false;
  std::string error_;

  /// The latest access, and the latest atomic one that changed nothing.
  struct Latest {
    Touch touch;
    u32 agent = 0;
  };
  Latest latest_;
  Latest latest_poll_;
  QuietReads quiet_;
};

}  // namespace tessel::detail::check
