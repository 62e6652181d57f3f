// Stable ranking of a tile's items by an 8-bit digit, by warp-wide matching, as in CUB's BlockRadixRankMatch. Items are
// warp-striped: warp w has the w-th part of the tile, with consecutive items in consecutive lanes.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail {

/// Returns the warp's cursor for `bucket`, plus the number of lower lanes that pass it too, and moves the cursors on.
template <class Team>
TESSEL_FUNCTION u32 warp_rank(const Team& team, u16* cursors, u32 bucket) {
  const auto peers = team.match_any(bucket);  // also makes the last call's cursors visible
  const u32 place = cursors[bucket] + popcount(peers & team.lanemask_le()) - 1;
  team.sync_lanes();  // all peers have read the cursor before the last of them moves it
  if ((peers & ~team.lanemask_le()) == 0) {
    cursors[bucket] = static_cast<u16>(place + 1);
  }
  return place;
}

/// Lives in scratch. Each warp calls `clear`, and `rank` for each item in turn. After `sum`, an item's position in the
/// tile ordered by bucket is its rank plus `start`.
template <int Threads>
class TileRanks {
 public:
  static constexpr int buckets = 256;

  struct Span {
    u32 begin;
    u32 count;
  };

  template <class Team>
  TESSEL_FUNCTION void clear(const Team& team) {
    for (int bucket = team.lane(); bucket < buckets; bucket += team.lanes()) {
      cursors_[team.warp()][bucket] = 0;
    }
  }

  template <class Team>
  TESSEL_FUNCTION u32 rank(const Team& team, u32 bucket) {
    return warp_rank(team, cursors_[team.warp()], bucket);
  }

  /// Gives thread b the span of bucket b.
  template <class Team>
  TESSEL_FUNCTION Span sum(const Team& team) {
    team.barrier();  // every warp has counted
    u32 count = 0;
    if (team.rank() < buckets) {
      TESSEL_UNROLL
      for (int warp = 0; warp < team.warps(); ++warp) {
        count += cursors_[warp][team.rank()];
      }
    }
    const u32 begin = team_exclusive_sum(team, count, scan_);
    if (team.rank() < buckets) {
      u32 position = begin;
      TESSEL_UNROLL
      for (int warp = 0; warp < team.warps(); ++warp) {
        const u32 own = cursors_[warp][team.rank()];
        cursors_[warp][team.rank()] = static_cast<u16>(position);
        position += own;
      }
    }
    team.barrier();  // the starts are set before they are read
    return {begin, count};
  }

  template <class Team>
  TESSEL_FUNCTION u32 start(const Team& team, u32 bucket) const {
    return cursors_[team.warp()][bucket];
  }

 private:
  u16 cursors_[Threads / min_lanes][buckets];
  ScanScratch<u32, Threads> scan_;
};

}  // namespace tessel::detail
