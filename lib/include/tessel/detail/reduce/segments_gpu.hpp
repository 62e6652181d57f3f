// The kernels of segmented_reduce and reduce_by_key. They differ in how a warp finds its segments: from offsets, or
// from the ends of the runs in a tile of keys, with decoupled look-back for where the first began. warp_fold.hpp and
// long_segments.hpp do the rest.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/reduce/key_runs.hpp>
#include <tessel/detail/reduce/long_segments.hpp>
#include <tessel/detail/team/tile_chain.hpp>
#include <tessel/detail/team/tile_list.hpp>

namespace tessel::detail::reduce {

/// Neighbouring teams take the columns of the same segments. If it `Helps`, this launch takes the chunks too.
template <class Job, bool Helps>
struct ReduceSegments {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm =
      Helps ? +ReduceChunks<Job>::teams_per_sm : WarpFold<Job>::threads_per_sm / threads;
  using Scratch = ChunkHelpers::Scratch;

  WarpFold<Job> fold;
  OffsetSegments segments;
  int width;
  int warp_segments;
  /// A team prefetches the offsets this far after its own. Short segments would otherwise wait for memory twice.
  int batches_ahead;
  int* stale_counter;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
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
    const Segment own = has_one ? segments.at(index, fold.job.rows, fold.job.faults) : Segment{index, 0, -1};
    const u32 column = team.index() - batch * columns;
    if (Helps) {
      ChunkHelpers::announce(team, scratch, fold, fold.list(team, own, column));
    }
    fold.template reduce<Helps>(team, own, column, width);
    if (Helps) {
      ChunkHelpers::help(team, scratch, fold);
    }
  }
};

template <class Job, class Key, bool Helps>
struct ReduceRuns {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = min(Helps ? 3 : 4, WarpFold<Job>::threads_per_sm / threads);
  using Chain = TileChain<RunsBefore, true>;

  struct Scratch {
    TileList ends;
    Chain::Scratch chain;
    ChunkHelpers::Scratch helpers;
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
    const auto run_at = [&](int k, bool is_there) {
      const i64 begin = is_there && k > 0 ? end_of(k - 1) : before.end;
      return Segment{before.count + k, begin, is_there ? end_of(k) - begin : -1};
    };
    if (Helps) {
      bool has_listed = false;
      for (int k = team.rank(); k - team.lane() < written; k += threads) {
        const Segment run = run_at(k, k < written);
        for (i64 column = 0; column < fold.job.columns && fold.list(team, run, column); ++column) {
          has_listed = true;
        }
      }
      ChunkHelpers::announce(team, scratch.helpers, fold, has_listed);
    }
    const int width = WarpFold<Job>::width_for(own.end - before.end, count, team.lanes());
    const int warp_runs = min(team.lanes(), max(team.lanes() / width, (written + team.warps() - 1) / team.warps()));
    for (int k = team.warp() * warp_runs + team.lane(); k - team.lane() < written; k += team.warps() * warp_runs) {
      const Segment run = run_at(k, team.lane() < warp_runs && k < written);
      if (run.length > 0) {
        runs.name(run);
      }
      for (i64 column = 0; column < fold.job.columns; ++column) {
        fold.template reduce<Helps>(team, run, column, width);
      }
    }
    if (Helps) {
      ChunkHelpers::help(team, scratch.helpers, fold);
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
    using Helping = ReduceSegments<Job, true>;
    const int width = Fold::width_for(job_.rows, segments.count, device_.lanes);
    int warp_segments = device_.lanes / width;
    while (warp_segments < device_.lanes &&
           segments.count * job_.columns / warp_segments > i64{device_.sms} * tuning::most_warps_per_sm) {
      warp_segments *= 2;
    }
    const i64 teams = ceil_div(segments.count, warp_segments * Helping::threads / device_.lanes) * job_.columns;
    const bool are_short = job_.rows <= segments.count * tuning::least_chunk;
    // Among few rows, a warp takes the odd long segment sooner than it could be shared.
    const int least_chunk = are_short && job_.rows <= Fold::most_terms ? +Fold::most_terms : +tuning::least_chunk;
    with_chunks({}, least_chunk, are_short && can_help<Helping>(teams), [&](const Fold& fold, auto* stale, auto helps) {
      launch_gpu(
          exec_, "tessel::reduce::segments", teams,
          ReduceSegments<Job, decltype(helps)::value>{fold, segments, width, warp_segments, 2 * device_.sms, stale});
    });
  }

  template <class Key>
  void run(const KeyRuns<Key>& runs) const {
    using Helping = ReduceRuns<Job, Key, true>;
    const i64 tiles = max<i64>(1, ceil_div(runs.n, TileList::size));
    BlockLayout layout;
    const auto words = layout.add<u64>(Helping::Chain::words(tiles));
    with_chunks(layout, tuning::least_chunk, can_help<Helping>(tiles), [&](const Fold& fold, auto* stale, auto helps) {
      launch_gpu(exec_, "tessel::reduce::runs", tiles,
                 ReduceRuns<Job, Key, decltype(helps)::value>{
                     fold, runs, {exec_, words.in(workspace_.acquire(0)), tiles}, device_.sms, stale});
    });
  }

 private:
  template <class Kernel>
  [[nodiscard]] bool can_help(i64 teams) const {
    return teams <= min<i64>(resident_teams<Kernel>(exec_), +ChunkHelpers::most_teams) &&
           job_.rows * job_.columns <= ChunkHelpers::most_terms;
  }

  /// Has launch(fold, stale_counter, helps) queue the first kernel, and queues the second unless that one helps. The
  /// list's counter is a flag.
  template <class Launch>
  void with_chunks(const BlockLayout& layout, int least_chunk, bool may_help, const Launch& launch) const {
    const i64 wanted = job_.rows * job_.columns / (i64{device_.sms} * tuning::chunks_per_sm);
    const int chunk_rows = 1 << ceil_log2(min<i64>(max<i64>(wanted, least_chunk), Fold::most_terms));
    Fold fold{job_, {job_.rows, job_.columns, chunk_rows, layout, [&](std::size_t bytes) {
                       return workspace_.acquire(bytes);
                     }}};
    const bool helps = may_help && fold.chunks.capacity() > 0;
    workspace_.with_fresh_flag([&](int* flag, int* stale) {
      fold.chunks.count_in(reinterpret_cast<u32*>(flag), helps ? ChunkHelpers::team_bits : 0);
      helps ? launch(fold, stale, std::true_type()) : launch(fold, stale, std::false_type());
    });
    using Kernel = ReduceChunks<Job>;
    launch_gpu(exec_, "tessel::reduce::chunks",
               helps ? 0 : striding_teams<Kernel>(exec_, i64{fold.chunks.capacity()} * device_.lanes), Kernel{fold});
  }

  Workspace<Exec>& workspace_;
  const Exec& exec_;
  Device device_;
  const Job& job_;
};

}  // namespace tessel::detail::reduce
