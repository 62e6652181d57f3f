// The older part of a team's stack of tasks, which lies in global memory. Only that team uses it.
#pragma once

#include <cstddef>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::queue {

/// A piece at a time, because a GPU compiler would hold all of a large task in registers, at the cost of the user's
/// body.
template <class Task>
TESSEL_FUNCTION void copy_task(Task& to, const Task& from) {
  constexpr std::size_t piece = 32;
  constexpr std::size_t alignment = min(alignof(Task), piece);
  const auto copy = [&](std::size_t first, std::size_t bytes) {
    __builtin_memcpy(__builtin_assume_aligned(reinterpret_cast<char*>(&to) + first, alignment),
                     __builtin_assume_aligned(reinterpret_cast<const char*>(&from) + first, alignment), bytes);
  };
  constexpr std::size_t whole = sizeof(Task) / piece * piece;
  TESSEL_UNROLL_BY(1)
  for (std::size_t first = 0; first != whole; first += piece) {
    copy(first, piece);
  }
  copy(whole, sizeof(Task) - whole);
}

/// A circular buffer: the team takes its newest task, and gives its oldest away.
template <class Task>
struct TaskSpill {
  Task* places;
  u32 room;
  u32 oldest;
  u32 size;
  /// Tasks of the running body that came here because scratch was full, including those that found no room.
  u32 arrivals;

  /// The i-th from the oldest, for i up to the room.
  TESSEL_FUNCTION u32 place_of(u32 i) const { return oldest + i < room ? oldest + i : oldest + i - room; }
  TESSEL_FUNCTION Task& operator[](u32 i) const { return places[place_of(i)]; }
};

}  // namespace tessel::detail::queue
