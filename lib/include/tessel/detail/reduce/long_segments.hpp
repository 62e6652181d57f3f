// Reduces the chunks that a GPU's warps have listed: in a launch of its own, or at the end of the one that lists them.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/reduce/warp_fold.hpp>

namespace tessel::detail::reduce {

/// A warp takes a chunk. The last of each group of chunks to finish joins their totals, and so on up the tree.
template <class Job>
struct ReduceChunks {
  using Fold = WarpFold<Job>;
  using Value = typename Job::Value;
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = min(4, Fold::threads_per_sm / threads);
  using Scratch = NoScratch;

  Fold fold;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const u32 size = fold.chunks.size();
    for (i64 slot = i64{team.index()} * team.warps() + team.warp(); slot < size; slot += team.count() * team.warps()) {
      if (fold.chunks[slot].count > 0) {
        reduce(team, fold, static_cast<u32>(slot));
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION static void reduce(const Team& team, const Fold& fold, u32 slot) {
    const auto& entry = fold.chunks[slot];
    const Segment chunk = fold.chunks.chunk(slot, entry);
    Value total = fold.fold_rows(team, team.lanes(), chunk.begin, static_cast<int>(chunk.length), entry.column);
    u32 own = slot - entry.first;
    for (int shift = 0; shift < 32 && u32{1} << shift < entry.count; shift += ceil_log2(Fold::round_terms)) {
      const u32 group = (own >> shift & ~u32{Fold::round_terms - 1}) << shift;
      const int members = static_cast<int>(min<u32>(Fold::round_terms, ((entry.count - group - 1) >> shift) + 1));
      if (members > 1) {
        bool is_last = false;
        if (team.lane() == 0) {
          fold.chunks.total(entry.first + own) = total;
          device_fence();
          // The second member's entry counts at no other level.
          is_last = add_relaxed(&fold.chunks[entry.first + group + (1U << shift)].arrivals, 1U) + 1 ==
                    static_cast<u32>(members);
          device_fence();
        }
        // Unlike a ballot, it orders memory, so the other lanes see the totals that the first has been told of.
        if (popcount(team.match_any(is_last ? 1 : 0)) == team.lanes()) {
          return;
        }
        const Strided<const Value> totals{&fold.chunks.total(entry.first + group), i64{1} << shift};
        total = fold.fold_round(team, team.lanes(), members, totals, [](const Value& value) { return value; });
      }
      own = group;
    }
    if (team.lane() == 0) {
      fold.job.store(chunk.index, entry.column, total);
    }
  }
};

/// Each team lists its long segments first, and says so. When it has done its short ones, it takes chunks if all have
/// said so. It waits only briefly for that, since others may not have started; at least the last to speak stays.
struct ChunkHelpers {
  /// Those of the list's counter that count the teams.
  static constexpr int team_bits = 10;
  static constexpr int most_teams = (1 << team_bits) - 1;
  /// With more, offsets that descend could make the counter overflow.
  static constexpr i64 most_terms = i64{tuning::least_chunk}
                                    << (32 - team_bits - ceil_log2(most_teams * 256 / min_lanes));

  struct Scratch {
    bool has_listed[256 / min_lanes];
    u32 chunks;
  };

  template <class Team, class Job>
  TESSEL_FUNCTION static void announce(const Team& team, Scratch& scratch, const WarpFold<Job>& fold, bool has_listed) {
    static_assert(Team::threads == 256);
    if (team.lane() == 0) {
      scratch.has_listed[team.warp()] = has_listed;
    }
    team.barrier();  // the team has listed all before it says so
    if (team.rank() == 0) {
      for (int warp = 1; warp < team.warps(); ++warp) {
        has_listed |= scratch.has_listed[warp];
      }
      if (has_listed) {
        device_fence();
      }
      add_relaxed(fold.chunks.counter(), 1U);
    }
  }

  template <class Team, class Job>
  TESSEL_FUNCTION static void help(const Team& team, Scratch& scratch, const WarpFold<Job>& fold) {
    if (team.rank() == 0) {
      const auto is_complete = [&](u32 word) { return (word & most_teams) == static_cast<u32>(team.count()); };
      u32 counted = load_relaxed(fold.chunks.counter());
      for (int poll = 0; poll < tuning::most_helper_polls && !is_complete(counted); ++poll) {
        team.pause();
        counted = load_relaxed(fold.chunks.counter());
      }
      scratch.chunks = is_complete(counted) ? fold.chunks.size_at(counted) : 0;
      if (scratch.chunks > 0) {
        device_fence();
      }
    }
    team.barrier();  // all see the list
    for (const u32 size = scratch.chunks; size > 0;) {
      const u32 slot = team.shuffle(team.lane() == 0 ? add_relaxed(fold.chunks.ticket(), 1U) : 0, 0);
      if (slot >= size) {
        return;
      }
      if (fold.chunks[slot].count > 0) {
        ReduceChunks<Job>::reduce(team, fold, slot);
      }
    }
  }
};

}  // namespace tessel::detail::reduce
