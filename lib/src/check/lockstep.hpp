// A GPU runs the code outside a thread's vector loops on all its lanes at once. So `y(i) += t` there adds once: every
// lane loads before any stores. Fibers take turns, so on the simulated GPU a lane waits at such a store for the others.
#pragma once

#include <algorithm>
#include <vector>

#include "check/regions.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::check {

class Lockstep {
 public:
  Lockstep(reference::fibers::Launch& launch, bool is_on)
      : launch_(launch),
        lanes_(launch.work().shape.lanes),
        is_on_(is_on && lanes_ > 1),
        threads_(is_on_ ? launch.work().rooms() * launch.work().shape.threads : 0) {}

  [[nodiscard]] bool is_on() const { return is_on_; }

  /// The running lane is about to store. Returns whether it is the last of its thread to come to that same store.
  bool comes_to_store(Address address) {
    const int slot = launch_.running();
    Thread& thread = threads_[slot / lanes_];
    if (!thread.waiting.empty() && thread.address != address) {
      end();
      return false;
    }
    if (static_cast<int>(thread.waiting.size()) + 1 == lanes_) {
      wake(thread);
      return true;
    }
    thread.address = address;
    thread.waiting.push_back(slot);
    ++waiting_;
    launch_.sleep();
    return false;
  }

  /// No fiber is ready. Any lanes that wait do so for others that have gone another way, as in Tessel's own kernels, so
  /// the rest of the launch is not in lockstep.
  void end_if_waiting() {
    if (waiting_ > 0) {
      end();
    }
  }

 private:
  struct Thread {
    Address address = 0;
    std::vector<int> waiting;
  };

  void wake(Thread& thread) {
    for (const int slot : thread.waiting) {
      launch_.wake(slot);
    }
    waiting_ -= static_cast<int>(thread.waiting.size());
    thread.waiting.clear();
  }

  void end() {
    is_on_ = false;
    std::for_each(threads_.begin(), threads_.end(), [this](Thread& thread) { wake(thread); });
  }

  reference::fibers::Launch& launch_;
  int lanes_;
  bool is_on_;
  std::vector<Thread> threads_;
  int waiting_ = 0;
};

}  // namespace tessel::detail::check
