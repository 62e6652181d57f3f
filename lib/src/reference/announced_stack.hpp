// Tells AddressSanitizer which stack is in use. Otherwise an exception on a fiber leaves the frames that it unwinds
// poisoned, and the next call there is a false alarm.
#pragma once

#include <tessel/detail/reference/fibers.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace tessel::detail::reference::fibers {

/// If so, every switch goes through the scheduler.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool announces_stacks = true;
#else
inline constexpr bool announces_stacks = false;
#endif

/// The scheduler holds one while a fiber runs.
class AnnouncedStack {
 public:
  explicit AnnouncedStack(Bytes stack) : home_(announce(stack)) {}
  AnnouncedStack(const AnnouncedStack&) = delete;
  AnnouncedStack& operator=(const AnnouncedStack&) = delete;
  ~AnnouncedStack() { announce(home_); }

 private:
  /// Returns the stack that was in use.
  static Bytes announce(Bytes stack) {
#ifdef __SANITIZE_ADDRESS__
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, stack.data, stack.size);
    __sanitizer_finish_switch_fiber(fake_stack, &stack.data, &stack.size);
#endif
    return stack;
  }

  Bytes home_;
};

}  // namespace tessel::detail::reference::fibers
