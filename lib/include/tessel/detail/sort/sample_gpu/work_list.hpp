// The sample sort's work list, which stays on the device: large buckets to split, by level, and ranges to merge-sort.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/sort/merge_gpu/sort_ranges.hpp>
#include <tessel/detail/sort/sampling.hpp>

namespace tessel::detail::sort {

/// More rows than a tile holds. At level l they are in buffer l % 2. It is cut into shares, one team's work each, and
/// its table of counts has a cell for each share and child bucket.
struct LargeBucket {
  i64 begin;
  i64 size;
  u32 first_share;
  u32 first_bucket;
  u32 first_cell;
  int depth;
};

struct LevelCounts {
  u32 parents;
  u32 shares;
  u32 buckets;
  u32 cells;
};

struct WorkList {
  int levels;
  int tile_rows;
  int max_depth;
  i64 share_rows;
  /// One for each level. A sort zeroes these and `range_count` first.
  LevelCounts* counts;
  u32* range_count;
  RowRange* ranges;
  /// Room for `max_parents` of an even level, and then as many of an odd one.
  LargeBucket* parents;
  i64 max_parents;

  TESSEL_FUNCTION LargeBucket& parent(int level, u32 index) const { return parents[level % 2 * max_parents + index]; }
  TESSEL_FUNCTION u32 shares_of(i64 size) const { return static_cast<u32>(ceil_div(size, share_rows)); }

  /// Adds rows that are in the buffer of `level`. Past the last level, a team finishes them however many they are.
  TESSEL_FUNCTION void add_unsorted(int level, i64 begin, i64 size) const {
    if (size <= tile_rows || level == levels) {
      ranges[add_relaxed(range_count, 1U)] = RowRange::of(begin, size, level);
      return;
    }
    LevelCounts& count = counts[level];
    const int depth = split_depth(size, tile_rows / tuning::buckets_per_tile, max_depth);
    const u32 shares = shares_of(size);
    parent(level, add_relaxed(&count.parents, 1U)) = {begin,
                                                      size,
                                                      add_relaxed(&count.shares, shares),
                                                      add_relaxed(&count.buckets, 1U << depth),
                                                      add_relaxed(&count.cells, shares << depth),
                                                      depth};
  }

  /// Adds rows that are in order, and only have to reach the primary buffer. Many teams share a long run of them.
  TESSEL_FUNCTION void add_sorted(int level, i64 begin, i64 size) const {
    if (level % 2 == 1) {
      const i64 parts = ceil_div(size, share_rows);
      RowRange* const added = ranges + add_relaxed(range_count, static_cast<u32>(parts));
      for (i64 part = 0; part < parts; ++part) {
        added[part] = RowRange::of(begin + part * share_rows, min(share_rows, size - part * share_rows), 1, true);
      }
    }
  }
};

/// Adds the first n rows.
struct StartWorkList {
  WorkList work_list;
  i64 n;

  TESSEL_FUNCTION void operator()(i64 /*i*/) const { work_list.add_unsorted(0, 0, n); }
};

}  // namespace tessel::detail::sort
