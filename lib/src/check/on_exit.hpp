// A scope guard.
#pragma once

namespace tessel::detail::check {

/// Calls `leave` when it goes out of scope.
template <class Leave>
class OnExit {
 public:
  explicit OnExit(Leave leave) : leave_(leave) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { leave_(); }

 private:
  Leave leave_;
};

}  // namespace tessel::detail::check
