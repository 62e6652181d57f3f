// The lanes of a warp that share one system of middling width. A group of G takes up to G diagonals below the main one,
// and 2 G in all.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <type_traits>

namespace tessel::detail::banded {

inline constexpr int group_team_threads = 64;

template <int Size, class Team>
struct LaneGroup {
  const Team& team;

  TESSEL_FUNCTION int lane() const { return team.lane() % Size; }
  TESSEL_FUNCTION int in_team() const { return team.rank() / Size; }
  TESSEL_FUNCTION i64 in_launch() const { return team.launch_rank() / Size; }

  /// The value of a lane of the group, counted around it. All lanes of the warp call this.
  template <class T>
  TESSEL_FUNCTION T shuffle(const T& value, int from) const {
    return team.shuffle(value, team.lane() - lane() + (from & (Size - 1)));
  }

  TESSEL_FUNCTION u32 ballot(bool flag) const {
    return static_cast<u32>(team.ballot(flag) >> (team.lane() - lane())) & (~0U >> (32 - Size));
  }
};

/// Calls visit(size), as an integral_constant, for the least group that has `lanes`, or else for the widest.
template <class T, int Size = tuning::least_group, class Visit>
void with_group_of(int lanes, const Visit& visit) {
  if constexpr (Size < tuning::widest_group<T>) {
    if (lanes > Size) {
      with_group_of<T, 2 * Size>(lanes, visit);
      return;
    }
  }
  visit(std::integral_constant<int, Size>());
}

}  // namespace tessel::detail::banded
