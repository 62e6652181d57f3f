// Judges each access of one launch: in bounds, of memory that was written, and in no race.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "check/evidence.hpp"
#include "check/launch_outputs.hpp"
#include "check/ordering.hpp"
#include "check/quiet_reads.hpp"
#include "check/shadow.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::check {

struct Touch {
  Address address = 0;
  std::size_t bytes = 0;
  Access access = Access::read;
  u32 site = 0;
  /// Whether the outcome depends on what the memory held.
  bool uses_value = false;
};

/// "reads", "writes atomically", ...
const char* verb(Access access);

/// "team 3, thread 17", or "iteration (2, 5)".
std::string thread_name(const reference::fibers::Work& work, u32 agent);

class MemoryCheck {
 public:
  enum class Verdict { known_line, new_line, out_of_bounds };

  /// With `in_margins`, an overrun that can do no harm is noted, and may then be made.
  MemoryCheck(Notebook& notebook, const reference::fibers::Launch& launch, const Ordering& ordering, QuietReads& quiet,
              bool in_margins);
  MemoryCheck(const MemoryCheck&) = delete;
  MemoryCheck& operator=(const MemoryCheck&) = delete;
  ~MemoryCheck();

  /// A new team has the room: its scratch is poison, and nobody has touched it.
  void reset_scratch(int room);
  /// An access that is out of bounds must not be made.
  Verdict check(const Ordering::Thread& thread, const Touch& touch);
  /// Judges the last store, if it may race, now that it has been made.
  void settle_store() {
    if (!rivals_.empty()) {
      judge_store();
    }
  }
  [[nodiscard]] bool saw_write_to(Address line);
  /// One for each View that the launch has written.
  [[nodiscard]] std::vector<LaunchOutput> outputs() const;

  /// Evidence of a fault that one access makes.
  [[nodiscard]] Evidence evidence_of(Fault fault, u32 agent, const Touch& touch, std::string explanation) const;

 private:
  struct Scratch {
    std::vector<std::shared_ptr<Region>> levels;
    std::vector<Line*> lines;
  };

  /// An earlier access that nothing orders with the one at hand.
  struct Rival {
    Stamp stamp;
    Access access;
    Address address;
  };

  void note_write(Line& line, Address address, u64 mask);
  Line& add_line(Address address);
  Verdict judge_overrun(Address first_forbidden, u32 agent, const Touch& touch);
  void meet_rival(const Ordering::Thread& thread, const Touch& touch, const Rival& rival);
  void judge_store();
  void note_race(const Ordering::Thread& thread, const Touch& touch, const Rival& rival, Weight weight);

  Notebook& notebook_;
  const reference::fibers::Work& work_;
  const Ordering& ordering_;
  QuietReads& quiet_;
  Shadow shadow_;
  std::vector<Scratch> scratch_;
  bool in_margins_;

  // A store is announced before it is made. One that races with another's store waits here, with what it replaces.
  std::vector<Rival> rivals_;
  const Ordering::Thread* storing_thread_ = nullptr;
  Touch store_;
  std::vector<char> replaced_;
};

}  // namespace tessel::detail::check
