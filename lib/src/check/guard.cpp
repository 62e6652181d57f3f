#include "check/guard.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "check/watcher.hpp"
#include "check/watching.hpp"

namespace tessel::detail::check {
namespace {

/// Time is counted in ticks of the watchdog, so that a stop in a debugger does not count.
constexpr std::chrono::milliseconds tick(100);
constexpr double tick_seconds = std::chrono::duration<double>(tick).count();

Guard* standing_guard = nullptr;

void say(const char* text) { [[maybe_unused]] const auto written = write(STDERR_FILENO, text, std::strlen(text)); }

}  // namespace

Guard::Guard(double silence_seconds)
    : silence_seconds_(silence_seconds),
      earlier_guard_(std::exchange(standing_guard, this)),
      signal_stack_(std::size_t{1} << 20) {
  // A fiber's own stack may be what has overflowed.
  const stack_t stack{signal_stack_.data(), 0, signal_stack_.size()};
  sigaltstack(&stack, &earlier_stack_);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;  // not deferred: the handler may never return
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &action, &earlier_actions_[i]);
  }
  watchdog_ = std::thread(&Guard::keep_watch, this);
}

Guard::~Guard() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    ending_ = true;
  }
  woken_.notify_one();
  watchdog_.join();
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &earlier_actions_[i], nullptr);
  }
  sigaltstack(&earlier_stack_, nullptr);
  standing_guard = earlier_guard_;
}

void Guard::watch_launch(Watcher& watcher, double timeout_seconds) { start(&watcher, timeout_seconds); }

void Guard::watch_real_space(double timeout_seconds) { start(nullptr, timeout_seconds); }

void Guard::set_last_words(std::string words) {
  const std::lock_guard<std::mutex> lock(mutex_);
  last_words_ = std::move(words);
}

void Guard::start(Watcher* watcher, double timeout_seconds) {
  const std::lock_guard<std::mutex> lock(mutex_);
  checking_thread_ = pthread_self();
  watcher_ = watcher;
  timeout_seconds_ = timeout_seconds;
  seconds_without_step_ = seconds_without_end_ = 0;
  first_step_ = pulse_.steps;
  stall_ = Stall::none;
}

void Guard::keep_watch() {
  std::unique_lock<std::mutex> lock(mutex_);
  u64 steps = 0;
  u64 ends = 0;
  while (!woken_.wait_for(lock, tick, [this] { return ending_; })) {
    const bool stepped = std::exchange(steps, pulse_.steps.load()) != steps;
    const bool ended = std::exchange(ends, pulse_.ends.load()) != ends;
    seconds_without_step_ = stepped || ended || steps == first_step_ ? 0 : seconds_without_step_ + tick_seconds;
    seconds_without_end_ = ended ? 0 : seconds_without_end_ + tick_seconds;
    const bool late = timeout_seconds_ > 0 && seconds_without_end_ > timeout_seconds_;
    if (watcher_ != nullptr && (late || seconds_without_step_ > silence_seconds_)) {
      stall_ = late ? Stall::endless : Stall::silent;
      pthread_kill(checking_thread_, SIGVTALRM);
    } else if (late) {
      alarm(5);  // in case the stalled thread holds the lock of a stream
      say_last_words("it has stalled. If it is only slow, raise CheckOptions::timeout_seconds");
      static_cast<void>(std::fflush(nullptr));
      std::_Exit(EXIT_FAILURE);
    }
  }
}

void Guard::on_signal(int signal, siginfo_t* info, void* /*context*/) {
  Guard& guard = *standing_guard;
  const reference::fibers::Launch* const launch = reference::fibers::Launch::current();
  if (signal == SIGVTALRM) {
    // The checker's own code is not stopped halfway. The watchdog goes on sending this until the kernel's is.
    if (watching != nullptr && guard.stall_ != Stall::none) {
      Unwatched()->stop_at_hang(guard.stall_ == Stall::silent
                                    ? "The thread has made no access for seconds. A compiler turns a wait on a plain "
                                      "variable into such a loop."
                                    : "No thread has ended within the timeout.");
    }
    return;
  }
  if (signal != SIGABRT && launch != nullptr && launch->running() >= 0 && guard.watcher_ != nullptr) {
    watching = nullptr;
    guard.watcher_->stop_at_signal(signal, address_of(info->si_addr));
  }
  watching = nullptr;
  constexpr const char* causes[] = {"a segmentation fault", "a bus error", "an arithmetic fault",
                                    "an illegal instruction", "an abort"};
  for (std::size_t i = 0; i < std::size(causes); ++i) {
    if (signals[i] == signal) {
      guard.say_last_words(causes[i]);
      sigaction(signal, &guard.earlier_actions_[i], nullptr);
      standing_guard = guard.earlier_guard_ != nullptr ? guard.earlier_guard_ : &guard;
    }
  }
  static_cast<void>(raise(signal));
}

void Guard::say_last_words(const char* cause) const {
  if (last_words_.empty()) {
    return;
  }
  for (const char* const text : {last_words_.c_str(), "The process ends here: ", cause, ".\n"}) {
    say(text);
  }
}

}  // namespace tessel::detail::check
