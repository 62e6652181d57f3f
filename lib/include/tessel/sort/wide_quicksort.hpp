// The wide quicksort, for comparators and for segments. It is stable, and splits each piece up to 256 ways.
//
// The host queues as many levels as one piece of all the rows would need. The kernels find their work on the agenda,
// and end at once if there is none.
#pragma once

#include <tessel/core/layout.hpp>
#include <tessel/core/workspace.hpp>
#include <tessel/sort/wide_move.hpp>
#include <tessel/sort/wide_segments.hpp>
#include <tessel/sort/wide_split.hpp>
#include <tessel/tile/map.hpp>

namespace tessel::detail {

template <class Exec, class Order, class Value, bool Segmented>
class WideQuicksort {
  using Key = typename Order::Key;
  using Finish = FinishStretches<Order, Value>;
  using Short = SortShortSegments<Order, Value>;
  static constexpr int tile_rows = Finish::Tile::capacity;
  static constexpr int max_depth = ChooseSplitters<Order, Value>::max_depth;
  static constexpr int bucket_rows = tile_rows / sort_tuning::buckets_per_tile;

 public:
  WideQuicksort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job)
      : workspace_(workspace), job_(job), at_{job.order, {job.rows, {}}, {}, 0, {}, {}, {}, {}, {}, {}} {
    if (!Segmented && job.n <= tile_rows) {
      return;
    }
    constexpr int moved_rows = MoveToBuckets<Order, Value>::tile_rows;
    const int levels =
        static_cast<int>(job.n <= tile_rows ? 0 : ceil_div(ceil_log2(ceil_div(job.n, bucket_rows)), max_depth));
    const i64 shares =
        sort_tuning::split_shares_per_team * resident_teams<CountBuckets<Order, Value>>(workspace.exec());
    const i64 share_rows = ceil_div(larger<i64>(job.n / shares, tile_rows), moved_rows) * moved_rows;
    // A piece has more rows than a tile, and at most 8 buckets for each tile. Any two stretches in a row of one piece
    // overfill a tile, and so does any segment that becomes one.
    const i64 pieces = job.n / tile_rows;
    const i64 buckets = ceil_div(job.n << sort_tuning::min_split_depth, tile_rows);
    const i64 cells = buckets + (job.n / share_rows << max_depth);
    most_shares_ = pieces + job.n / share_rows;
    most_stretches_ = (4 * levels + 1) * ceil_div(job.n, tile_rows) + job.n / Short::Tile::capacity;

    BlockLayout layout;
    const auto counts = layout.add<LevelCounts>(levels);
    const auto stretch_count = layout.add<u32>(1);
    const auto stretches = layout.add<Stretch>(most_stretches_);
    const auto piece_lists = layout.add<LargePiece>(2 * pieces);
    const auto piece_of_share = layout.add<u32>(most_shares_);
    const auto splitters = layout.add<Key>(buckets);
    const auto equal_buckets = layout.add<u8>(buckets);
    const auto bucket_starts = layout.add<i64>(buckets);
    const auto cell_counts = layout.add<u32>(cells);
    const auto cell_starts = layout.add<i64>(cells);
    const auto keys = layout.add<Key>(job.n);
    const auto values = layout.add<Value>(has_values<Value> ? job.n : 0);

    void* const block = workspace.acquire(layout.bytes());
    at_.sides.spare = {{keys.in(block)}, {values.in(block)}};
    at_.agenda = {levels,
                  tile_rows,
                  max_depth,
                  share_rows,
                  counts.in(block),
                  stretch_count.in(block),
                  stretches.in(block),
                  piece_lists.in(block),
                  pieces};
    at_.piece_of_share = piece_of_share.in(block);
    at_.splitters = splitters.in(block);
    at_.equal_buckets = equal_buckets.in(block);
    at_.bucket_starts = bucket_starts.in(block);
    at_.cell_counts = cell_counts.in(block);
    at_.cell_starts = cell_starts.in(block);
  }

  void run() {
    const Agenda& agenda = at_.agenda;
    if (agenda.stretches != nullptr) {
      map_indices(workspace_, "tessel::sort::start", 1, StartAgenda{agenda, Segmented ? 0 : job_.n});
    }
    if constexpr (Segmented) {
      sort_short_segments();
    }
    const Exec& exec = workspace_.exec();
    for (at_.level = 0; at_.level < agenda.levels; ++at_.level) {
      launch_wide_over(exec, "tessel::sort::splitters", agenda.max_pieces, ChooseSplitters<Order, Value>{at_});
      launch_wide_over(exec, "tessel::sort::classify", most_shares_, CountBuckets<Order, Value>{at_});
      launch_wide_over(exec, "tessel::sort::place", agenda.max_pieces, PlaceBuckets<Order, Value>{at_});
      launch_wide_over(exec, "tessel::sort::move", most_shares_, MoveToBuckets<Order, Value>{at_});
    }
    launch_wide_over(exec, "tessel::sort::finish", most_stretches_,
                     Finish{job_.order, at_.sides, agenda.stretches, agenda.stretch_count, job_.n});
  }

 private:
  void sort_short_segments() const {
    const Exec& exec = workspace_.exec();
    const i64 work = job_.n + job_.segments->count;
    // A whole number of teams for each that is resident, so that the device is as full at the end as at the start.
    const i64 resident = resident_teams<Short>(exec);
    const i64 turns = ceil_div(work, resident * sort_tuning::segment_tiles_per_team * Short::Tile::capacity);
    const i64 work_per_team = larger<i64>(Short::Tile::capacity, ceil_div(work, turns * resident));
    launch_wide(exec, "tessel::sort::segments", ceil_div(work, work_per_team),
                Short{job_.order, job_.rows, *job_.segments, at_.agenda, work_per_team});
  }

  Workspace<Exec>& workspace_;
  const SortJob<Order, Value>& job_;
  SplitLevel<Order, Value> at_;
  i64 most_shares_ = 0;
  i64 most_stretches_ = 1;
};

}  // namespace tessel::detail
