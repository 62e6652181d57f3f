// The kernels of segmented_reduce and reduce_by_key. They differ in how a warp finds its segments: from offsets, or
// from the ends of the runs in a tile of keys, with decoupled look-back for where the first began. warp_fold.hpp does
// the rest.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/reduce/key_runs.hpp>
#include <tessel/detail/reduce/warp_fold.hpp>
#include <tessel/detail/team/tile_chain.hpp>
#include <tessel/detail/team/tile_list.hpp>

namespace tessel::detail::reduce {

/// Neighbouring teams take the columns of the same segments.
template <class Job>
struct ReduceSegments {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = WarpFold<Job>::threads_per_sm / threads;
  using Scratch = NoScratch;

  WarpFold<Job> fold;
  OffsetSegments segments;
  int width;
  int warp_segments;
  /// A team prefetches the offsets this far after its own. Short segments would otherwise wait for memory twice.
  int batches_ahead;
  int* stale_counter;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (team.launch_rank() == 0) {
      *stale_counter = 0;
    }
    const auto columns = static_cast<u32>(fold.job.columns);
    const u32 batch = columns == 1 ? team.index() : team.index() / columns;
    const i64 index = (i64{batch} * team.warps() + team.warp()) * warp_segments + team.lane();
    const bool has_one = team.lane() < warp_segments && index < segments.count;
    const AnyIntegers& offsets = segments.offsets;
    const int batch_bytes = team.warps() * warp_segments * offsets.bytes;
    prefetch(team, Strided<const char>{static_cast<const char*>(offsets.data), offsets.stride},
             (i64{batch} + batches_ahead) * batch_bytes, batch_bytes, segments.count * offsets.bytes);
    fold.reduce(team, has_one ? segments.at(index, fold.job.rows, fold.job.faults) : Segment{index, 0, -1},
                team.index() - batch * columns, width);
  }
};

template <class Job, class Key>
struct ReduceRuns {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = min(4, WarpFold<Job>::threads_per_sm / threads);
  using Chain = TileChain<RunsBefore, true>;

  struct Scratch {
    TileList ends;
    Chain::Scratch chain;
  };

  WarpFold<Job> fold;
  KeyRuns<Key> runs;
  Chain chain;
  /// A team prefetches the keys this far after its own.
  int tiles_ahead;
  int* stale_counter;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 tile = chain.take_ticket(team, scratch.chain);
    const i64 first = tile * TileList::size;
    const u32 flags =
        TileList::flags_of(team, TileList::valid(tile, runs.n), [&](int i) { return runs.ends_at(first + i); });
    prefetch(team, runs.keys, first + i64{tiles_ahead} * TileList::size, TileList::size, runs.n);
    const int count = scratch.ends.fill(team, flags, [](int /*count*/) {});
    const auto end_of = [&](int k) { return first + scratch.ends[k] + 1; };
    const RunsBefore own{count, count > 0 ? end_of(count - 1) : 0};
    if (team.rank() == 0) {
      chain.publish(tile, own);
    }
    const RunsBefore before = chain.prefix(team, scratch.chain, tile, {0, 0}, own, JoinRuns());
    if (team.rank() == 0 && first + TileList::size >= runs.n) {
      runs.tally.finish(before.count + count);
      *stale_counter = 0;
    }
    const int written = runs.tally.room(before.count, count);
    const int width = WarpFold<Job>::width_for(own.end - before.end, count, team.lanes());
    const int warp_runs = min(team.lanes(), max(team.lanes() / width, (written + team.warps() - 1) / team.warps()));
    for (int k = team.warp() * warp_runs + team.lane(); k - team.lane() < written; k += team.warps() * warp_runs) {
      Segment run{before.count + k, 0, -1};
      if (team.lane() < warp_runs && k < written) {
        run.begin = k > 0 ? end_of(k - 1) : before.end;
        run.length = end_of(k) - run.begin;
        runs.name(run);
      }
      for (i64 column = 0; column < fold.job.columns; ++column) {
        fold.reduce(team, run, column, width);
      }
    }
  }
};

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
        reduce(team, static_cast<u32>(slot));
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION void reduce(const Team& team, u32 slot) const {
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

template <class Exec, class Job>
class GpuReduction {
  using Fold = WarpFold<Job>;

 public:
  GpuReduction(Workspace<Exec>& workspace, const Job& job)
      : workspace_(workspace), exec_(workspace.exec()), device_(device_of(exec_)), job_(job) {}

  void run(const OffsetSegments& segments) const {
    using Kernel = ReduceSegments<Job>;
    const int width = Fold::width_for(job_.rows, segments.count, device_.lanes);
    int warp_segments = device_.lanes / width;
    while (warp_segments < device_.lanes &&
           segments.count * job_.columns / warp_segments > i64{device_.sms} * tuning::most_warps_per_sm) {
      warp_segments *= 2;
    }
    const i64 teams = ceil_div(segments.count, warp_segments * Kernel::threads / device_.lanes) * job_.columns;
    // Among few rows, a warp takes the odd long segment sooner than a second launch would.
    const bool are_few = job_.rows <= min<i64>(+Fold::most_terms, segments.count * tuning::least_chunk);
    with_chunks({}, are_few ? +Fold::most_terms : +tuning::least_chunk, [&](const Fold& fold, auto* stale) {
      launch_gpu(exec_, "tessel::reduce::segments", teams,
                 Kernel{fold, segments, width, warp_segments, 2 * device_.sms, stale});
    });
  }

  template <class Key>
  void run(const KeyRuns<Key>& runs) const {
    using Kernel = ReduceRuns<Job, Key>;
    const i64 tiles = max<i64>(1, ceil_div(runs.n, TileList::size));
    BlockLayout layout;
    const auto words = layout.add<u64>(Kernel::Chain::words(tiles));
    with_chunks(layout, tuning::least_chunk, [&](const Fold& fold, auto* stale) {
      launch_gpu(exec_, "tessel::reduce::runs", tiles,
                 Kernel{fold, runs, {exec_, words.in(workspace_.acquire(0)), tiles}, device_.sms, stale});
    });
  }

 private:
  /// Has launch(fold, stale_counter) queue the first kernel, and queues the second. The list's counter is a flag.
  template <class Launch>
  void with_chunks(const BlockLayout& layout, int least_chunk, const Launch& launch) const {
    const i64 wanted = job_.rows * job_.columns / (i64{device_.sms} * tuning::chunks_per_sm);
    const int chunk_rows = 1 << ceil_log2(min<i64>(max<i64>(wanted, least_chunk), Fold::most_terms));
    Fold fold{job_, {job_.rows, job_.columns, chunk_rows, layout, [&](std::size_t bytes) {
                       return workspace_.acquire(bytes);
                     }}};
    workspace_.with_fresh_flag([&](int* flag, int* stale) {
      fold.chunks.count_in(reinterpret_cast<u32*>(flag));
      launch(fold, stale);
    });
    using Kernel = ReduceChunks<Job>;
    launch_gpu(exec_, "tessel::reduce::chunks",
               striding_teams<Kernel>(exec_, i64{fold.chunks.capacity()} * device_.lanes), Kernel{fold});
  }

  Workspace<Exec>& workspace_;
  const Exec& exec_;
  Device device_;
  const Job& job_;
};

}  // namespace tessel::detail::reduce
