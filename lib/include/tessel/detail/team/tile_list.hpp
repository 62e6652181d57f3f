// Lists the positions of a tile that pass a test, in order: the step that selection and run-length encoding share.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/team/plus.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail {

/// Lives in scratch. Items are warp-striped: warp w has the w-th part of the tile, with consecutive positions in
/// consecutive lanes.
class TileList {
 public:
  static constexpr int threads = 256;
  static constexpr int items = 16;
  static constexpr int size = threads * items;

  /// How many positions a tile has, of n in all.
  TESSEL_FUNCTION static int valid(i64 tile, i64 n) { return static_cast<int>(min<i64>(size, n - tile * size)); }

  /// A bit for each of the thread's items whose position is below `valid` and passes.
  template <class Team, class Test>
  TESSEL_FUNCTION static u32 flags_of(const Team& team, int valid, const Test& passes) {
    u32 flags = 0;
    if (valid == size) {
      TESSEL_UNROLL_BY(8)
      for (int item = 0; item < items; ++item) {
        flags |= (passes(position(team, item)) ? 1U : 0U) << item;
      }
    } else {
      const int own = min(+items, (valid - position(team, 0) + team.lanes() - 1) / team.lanes());
      TESSEL_UNROLL_BY(4)  // with the count known, no branch parts their loads
      for (int item = 0; item < own; ++item) {
        flags |= (passes(position(team, item)) ? 1U : 0U) << item;
      }
    }
    return flags;
  }

  /// Lists the flagged positions, and returns how many they are. Thread 0 calls counted(count) as soon as that is
  /// known.
  template <class Team, class Counted>
  TESSEL_FUNCTION int fill(const Team& team, u32 flags, const Counted& counted) {
    const int own = warp_total(team, popcount(flags), Plus());
    if (team.lane() == 0) {
      warp_counts_[team.warp()] = own;
    }
    team.barrier();  // every warp has counted
    int place = 0;
    int count = 0;
    TESSEL_UNROLL
    for (int warp = 0; warp < team.warps(); ++warp) {
      place += warp < team.warp() ? warp_counts_[warp] : 0;
      count += warp_counts_[warp];
    }
    if (team.rank() == 0) {
      counted(count);
    }
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      const bool flagged = (flags >> item & 1) != 0;
      const auto lanes = team.ballot(flagged);
      if (flagged) {
        positions_[place + popcount(lanes & team.lanemask_le() >> 1)] = static_cast<u16>(position(team, item));
      }
      place += popcount(lanes);
    }
    team.barrier();  // the list is complete before it is read
    return count;
  }

  TESSEL_FUNCTION int operator[](int k) const { return positions_[k]; }

 private:
  template <class Team>
  TESSEL_FUNCTION static int position(const Team& team, int item) {
    return (team.warp() * items + item) * team.lanes() + team.lane();
  }

  u16 positions_[size];
  int warp_counts_[threads / min_lanes];
};

}  // namespace tessel::detail
