// Keeps a check from hanging or dying without a word: a watchdog thread, and handlers for fatal signals.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string>
#include <tessel/detail/core/bits.hpp>
#include <thread>
#include <vector>

namespace tessel::detail::check {

class Watcher;

/// Signs of life from a launch on Reference. One thread counts, and the watchdog reads.
struct Pulse {
  std::atomic<u64> steps{0};
  std::atomic<u64> ends{0};

  void count_steps(u32 more) { steps.store(steps.load(std::memory_order_relaxed) + more, std::memory_order_relaxed); }
  void count_end() { ends.store(ends.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
};

class Guard {
 public:
  /// A thread that makes no access at all for `silence_seconds` is in a loop that the compiler has emptied.
  explicit Guard(double silence_seconds = 3);
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

  Pulse& pulse() { return pulse_; }

  /// Until `rest`, a fault or a stall in one of this watcher's fibers stops its launch.
  void watch_launch(Watcher& watcher, double timeout_seconds);
  /// Until `rest`, the process ends when this time has passed.
  void watch_real_space(double timeout_seconds);
  void rest() { start(nullptr, 0); }

  /// What is printed, before the cause, if the process has to end. With no words, nothing is.
  void set_last_words(std::string words);

 private:
  enum class Stall { none, silent, endless };
  static constexpr std::array<int, 6> signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGVTALRM};

  static void on_signal(int signal, siginfo_t* info, void* context);
  void start(Watcher* watcher, double timeout_seconds);
  void keep_watch();
  void say_last_words(const char* cause) const;

  double silence_seconds_;
  Pulse pulse_;
  Guard* earlier_guard_;  // a whole program's, within which a check may run
  std::array<struct sigaction, signals.size()> earlier_actions_{};
  stack_t earlier_stack_{};
  std::vector<char> signal_stack_;
  std::atomic<Stall> stall_{Stall::none};

  std::mutex mutex_;  // for the rest
  std::condition_variable woken_;
  bool ending_ = false;
  pthread_t checking_thread_ = pthread_self();
  Watcher* watcher_ = nullptr;
  double timeout_seconds_ = 0;  // 0 while nothing is watched
  double seconds_without_step_ = 0;
  double seconds_without_end_ = 0;
  u64 first_step_ = 0;
  std::string last_words_;
  std::thread watchdog_;
};

}  // namespace tessel::detail::check
