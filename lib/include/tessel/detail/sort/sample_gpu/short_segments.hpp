// The first kernel of a segmented sort: sorts the segments that fit a tile, and puts the others on the work list.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/sort/sample_gpu/lane_sort.hpp>
#include <tessel/detail/sort/sample_gpu/work_list.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::sort {

/// A team has an equal part of the rows and segments together. While they are short and alike, groups of lanes take one
/// each. Then it fills a tile with as many whole segments as fit, and sorts them all at once.
template <class Order, class Value>
struct SortShortSegments {
  using Key = typename Order::Key;
  using Tile = TileSort<Order, Value, Tags::segments>;
  using ByLanes = LaneSort<Order, Value>;
  static constexpr int threads = Tile::threads;
  static constexpr int teams_per_sm = Tile::teams_per_sm;

  struct Scratch {
    union {
      typename Tile::Scratch tile;
      typename ByLanes::Item staged[ByLanes::suits ? threads * ByLanes::staged_items : 1];
    };
    ScanScratch<u32, threads> scan;
    /// For each thread, a bit for each of its items that starts a segment.
    u32 heads[threads];
    u32 ends[ByLanes::suits ? threads : 1];
    u32 longest;
    u32 found_bad;
    i64 boundary;
  };

  Order order;
  Rows<Key, Value> rows;
  Segments segments;
  WorkList work_list;
  i64 work_per_team;
  bool tries_lanes;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (!segments.test.passes(team, scratch.found_bad)) {
      return;
    }
    i64 segment = 0;
    i64 end = 0;
    TESSEL_UNROLL_BY(1)
    for (int part = team.index(); part < team.index() + 2; ++part) {
      segment = end;
      end = part == 0              ? 0
            : part == team.count() ? segments.count
                                   : first_with_work(team, scratch, part * work_per_team);
    }
    if constexpr (ByLanes::suits) {
      while (tries_lanes && segment < end &&
             sort_by_lanes(FreshTeam(team), scratch, segment, static_cast<int>(min<i64>(threads, end - segment)))) {
        segment += threads;
      }
    }
    sort_in_tiles(team, scratch, segment, end);
  }

  template <class Team>
  TESSEL_FUNCTION void sort_in_tiles(const Team& team, Scratch& scratch, i64 segment, i64 end) const {
    while (segment < end) {
      const i64 begin = segments.start(segment);
      const i64 next = fill_tile(team, scratch, segment, end, begin);
      if (next == segment) {
        if (team.rank() == 0) {
          work_list.add_unsorted(0, begin, segments.start(segment + 1) - begin);
        }
        ++segment;
        continue;
      }
      const u32 heads = scratch.heads[team.rank()];
      const auto longest = static_cast<int>(scratch.longest);
      const u32 number = team_exclusive_sum(team, static_cast<u32>(popcount(heads)), scratch.scan);
      Tile::sort_rows(team, scratch.tile, order, rows.from(begin), rows.from(begin),
                      static_cast<int>(segments.start(next) - begin), {number, heads, longest});
      segment = next;
    }
  }

  /// Sorts so many segments, unless it returns false. Each warp decides for itself, and all alike.
  template <class Team>
  TESSEL_FUNCTION bool sort_by_lanes(const Team& team, Scratch& scratch, i64 first, int count) const {
    const i64 begin = segments.start(first);
    const i64 own_end = segments.start(first + min(team.rank() + 1, count)) - begin;
    team.barrier();  // the ends of the segments before have been read
    scratch.ends[team.rank()] = static_cast<u32>(min<i64>(own_end, UINT32_MAX));
    team.barrier();  // these have been written
    const auto start_of = [&](int s) { return s > 0 ? scratch.ends[s - 1] : 0; };
    u32 longest = 0;
    for (int s = team.lane(); s < count; s += team.lanes()) {
      longest = max(longest, scratch.ends[s] - start_of(s));
    }
    longest = team.template reduce_max<threads>(longest);
    if (longest > ByLanes::most_rows) {
      return false;
    }
    const int shift = ByLanes::width_bits(static_cast<int>(longest));
    const u32 lanes = count << shift;
    if (lanes > 2 * threads && start_of(count) * tuning::lane_sort_fraction < lanes * ByLanes::items) {
      return false;
    }
    const Rows<Key, Value> own_rows = rows.from(begin);
    TESSEL_UNROLL_BY(1)
    for (u32 rank = team.rank(); rank - team.lane() < lanes; rank += threads) {
      const u32 start = start_of(min<int>(rank >> shift, count));
      ByLanes::sort(FreshTeam<Team>(team), scratch.staged + team.warp() * team.lanes() * ByLanes::staged_items, order,
                    own_rows.from(start), start_of(min<int>((rank >> shift) + 1, count)) - start, 1 << shift);
    }
    return true;
  }

  /// Of the candidates, one for each thread, those that pass come first. Gives all threads the last that does, or
  /// `otherwise`.
  template <class Team, class Passes>
  TESSEL_FUNCTION static i64 last_passing(const Team& team, Scratch& scratch, i64 otherwise, i64 step,
                                          const Passes& passes) {
    const i64 own = otherwise + (team.rank() + 1) * step;
    const bool own_passes = passes(own);
    const bool is_last = own_passes && (team.rank() == threads - 1 || !passes(own + step));
    team.barrier();  // the last answer has been read
    if (is_last || (team.rank() == 0 && !own_passes)) {
      scratch.boundary = own_passes ? own : otherwise;
    }
    team.barrier();  // this one has been written
    return scratch.boundary;
  }

  /// The first segment with at least this much work before it, or the number of segments.
  template <class Team>
  TESSEL_FUNCTION i64 first_with_work(const Team& team, Scratch& scratch, i64 work) const {
    i64 last = -1;
    for (i64 left = segments.count; left > 0;) {
      const i64 step = ceil_div(left, threads);
      last = last_passing(team, scratch, last, step, [&](i64 segment) {
        return segment < segments.count && segments.work_before(segment) < work;
      });
      left = step - 1;
    }
    return last + 1;
  }

  /// Marks the heads of the segments from `first` on that fit a tile, and returns the next segment.
  template <class Team>
  TESSEL_FUNCTION i64 fill_tile(const Team& team, Scratch& scratch, i64 first, i64 end, i64 begin) const {
    const auto fits_before = [&](i64 segment) {
      return segment <= end && segments.start(segment) - begin <= Tile::capacity;
    };
    scratch.heads[team.rank()] = 0;
    if (team.rank() == 0) {
      scratch.longest = 0;
    }
    for (i64 next = first;;) {
      const i64 own = next + team.rank() + 1;
      const i64 last = last_passing(team, scratch, next, 1, fits_before);  // its barriers follow the zeroing
      if (own <= last) {
        const auto head = static_cast<u32>(segments.start(own - 1) - begin);
        const u32 size = static_cast<u32>(segments.start(own) - begin) - head;
        if (size > 0) {  // so that no bit is added twice
          add_relaxed(&scratch.heads[head / Tile::items], 1U << head % Tile::items);
          max_relaxed(&scratch.longest, size);
        }
      }
      if (last < next + threads) {
        team.barrier();  // the heads are complete
        return last;
      }
      next = last;
    }
  }
};

}  // namespace tessel::detail::sort
