// How a Watcher ends a launch that cannot go on, and what it says of that.
#include <csignal>
#include <utility>

#include "check/watcher.hpp"

namespace tessel::detail::check {

void Watcher::stop_at_signal(int signal, Address address) {
  const Touch& touch = latest_.touch;
  if (signal != SIGSEGV && signal != SIGBUS) {
    error_ = signal == SIGFPE ? "an integer was divided by zero" : "an illegal instruction was met";
  } else if (address - address_of(thread_->stack.data) < 4096 || address_of(thread_->stack.data) - address < 65536) {
    error_ = "a thread overflowed its stack of 256 KiB";
  } else {
    // An address that no pointer can hold is reported as 0.
    const bool was_latest = touch.site != 0 && (address == 0 || address - touch.address < touch.bytes);
    const Touch wild = was_latest ? touch : Touch{address, 1, Access::read, thread_->context, true};
    notebook_.add(memory_.evidence_of(
        Fault::out_of_bounds, thread_->order->agent, wild,
        wild.address < (Address{1} << 20)
            ? "The pointer is null. A scratch View is null when the policy asked for less scratch than it needs."
            : "There is no memory at that address."));
  }
  stop();
}

void Watcher::stop_at_abort(const std::string& message, const void* code) {
  if (message.find("bounds") != std::string::npos) {
    const u32 site = notebook_.sites.at(thread_->context, code);
    notebook_.add({Fault::out_of_bounds, {{thread_name(work_, thread_->order->agent), "aborts", site}}, message});
  } else {
    error_ = message;
  }
  stop();
}

void Watcher::stop_at_hang(const std::string& explanation) {
  if (!note_abandoned_meeting()) {
    const Latest& last = latest_poll_.touch.site != 0 ? latest_poll_ : latest_;
    Evidence evidence = memory_.evidence_of(Fault::hang, last.agent, last.touch, explanation);
    if (last.touch.site == 0) {
      evidence.suspects = {{thread_name(work_, thread_->order->agent), "runs on", thread_->context}};
    }
    notebook_.add(std::move(evidence));
  }
  stop();
}

void Watcher::stop() {
  stopped_ = true;
  launch_.stop();
}

Suspect Watcher::waiter(const Thread& thread) const {
  const std::string name = thread_name(work_, thread.order->agent);
  if (thread.state == State::ended) {
    return {name, "has left the kernel", 0};
  }
  return {name,
          thread.waiting_place.group == reference::fibers::Group::team ? "waits for its team" : "waits for its lanes",
          thread.waiting_site};
}

/// Looks for a fiber that waits for one that will never come.
bool Watcher::note_abandoned_meeting() {
  for (int slot = 0; slot < static_cast<int>(threads_.size()); ++slot) {
    const Thread& thread = threads_[slot];
    const bool for_team = thread.waiting_place.group == reference::fibers::Group::team;
    const int count = for_team ? work_.team_size() : work_.shape.lanes;
    for (int i = 0; i < count && thread.state == State::waiting; ++i) {
      const Thread& other = threads_[slot / count * count + i];
      if (other.state == State::ended ||
          (!for_team && other.state == State::waiting && other.waiting_place.group == reference::fibers::Group::team)) {
        notebook_.add({Fault::divergent_barrier,
                       {waiter(thread), waiter(other)},
                       "All must come to a barrier or collective if one does."});
        return true;
      }
    }
  }
  return false;
}

}  // namespace tessel::detail::check
