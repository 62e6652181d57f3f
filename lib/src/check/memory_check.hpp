// Judges each access of one launch: in bounds, of memory that was written, and in no race.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "check/evidence.hpp"
#include "check/ordering.hpp"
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

/// "team 3, thread 17", or "iteration (2, 5)".
std::string thread_name(const reference::fibers::Work& work, u32 agent);

class MemoryCheck {
 public:
  enum class Verdict { known_line, new_line, out_of_bounds };

  MemoryCheck(Notebook& notebook, const reference::fibers::Launch& launch, const Ordering& ordering);
  MemoryCheck(const MemoryCheck&) = delete;
  MemoryCheck& operator=(const MemoryCheck&) = delete;
  ~MemoryCheck();

  /// A new team has the room: its scratch is poison, and nobody has touched it.
  void reset_scratch(int room);
  /// An access that is out of bounds must not be made.
  Verdict check(const Ordering::Thread& thread, const Touch& touch);
  [[nodiscard]] bool saw_write_to(Address line);

  /// Evidence of a fault that one access makes.
  [[nodiscard]] Evidence evidence_of(Fault fault, u32 agent, const Touch& touch, std::string explanation) const;

 private:
  struct Scratch {
    std::vector<std::shared_ptr<Region>> levels;
    std::vector<Line*> lines;
  };

  Line& add_line(Address address);
  bool overruns(const Line& line, Address line_address, u64 mask, u32 agent, const Touch& touch);
  void note_race(const Ordering::Thread& thread, const Touch& touch, const Stamp& earlier, Access its_access,
                 Address address);

  Notebook& notebook_;
  const reference::fibers::Work& work_;
  const Ordering& ordering_;
  Shadow shadow_;
  std::vector<Scratch> scratch_;
};

}  // namespace tessel::detail::check
