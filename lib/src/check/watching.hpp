// The switch that the compiler's callbacks test.
#pragma once

namespace tessel::detail::check {

class Watcher;

/// Not null only while this thread runs the code of a kernel under check. The checker clears it before it does anything
/// else: the linker may have given it the user's instrumented copy of any standard template.
[[gnu::tls_model("initial-exec")]] inline thread_local Watcher* watching = nullptr;

/// Clears `watching` for as long as it lives.
class Unwatched {
 public:
  Unwatched() : watcher_(watching) { watching = nullptr; }
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
  ~Unwatched() { watching = watcher_; }

  Watcher* operator->() const { return watcher_; }

 private:
  Watcher* watcher_;
};

}  // namespace tessel::detail::check
