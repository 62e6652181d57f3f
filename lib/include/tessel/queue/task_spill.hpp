// The older part of a team's stack of tasks, which lies in global memory. Only that team uses it.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail {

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

}  // namespace tessel::detail
