// GPU sample sort (Leischner, Osipov and Sanders, 2010), for comparators and for segments. Each level splits every
// bucket that is larger than a tile, a `parent`, up to 256 ways:
//
//   1. classify.hpp  Sorts a sample to choose the splitters, counts keys by bucket, and scans the counts.
//   2. scatter.hpp   Classifies the keys again, and moves the rows to the other buffer.
//
// merge_gpu/sort_ranges.hpp then sorts the small buckets. A segmented sort starts with short_segments.hpp, and its long
// segments are the first parents. Unless it is large or has a comparator, it takes all those steps in one launch
// (long_segments.hpp).
//
// Where it departs from the paper: the scatter is stable; keys that equal a frequent splitter get a bucket that needs
// no more sorting; and the work list stays on the device. The host queues as many levels as one parent of all the rows
// would need, and a kernel that finds no work returns at once.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/sort/sample_gpu/classify.hpp>
#include <tessel/detail/sort/sample_gpu/long_segments.hpp>
#include <tessel/detail/sort/sample_gpu/short_segments.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::sort {

template <class Exec, class Order, class Value, bool Segmented>
class GpuSampleSort {
  using Key = typename Order::Key;
  using Finish = SortRanges<Order, Value>;
  using Short = SortShortSegments<Order, Value>;
  static constexpr int tile_rows = Finish::Tile::capacity;
  static constexpr int max_depth = ChooseSplitters<Order, Value>::max_depth;
  static constexpr int bucket_rows = tile_rows / tuning::buckets_per_tile;

 public:
  GpuSampleSort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job)
      : workspace_(workspace), job_(job), state_{job.order, {job.rows, {}}, {}, 0, {}, {}, {}, {}, {}, {}} {
    if (job.n <= (Segmented ? +Short::Tile::capacity : +tile_rows)) {
      return;
    }
    constexpr int moved_rows = ScatterToBuckets<Order, Value>::tile_rows;
    const i64 most_merged = tile_rows * (Segmented && !Order::trusted ? tuning::most_merged_tiles : 1);
    const int levels =
        static_cast<int>(job.n <= most_merged ? 0 : ceil_div(ceil_log2(ceil_div(job.n, bucket_rows)), max_depth));
    const i64 shares = tuning::split_shares_per_team * resident_teams<CountBuckets<Order, Value>>(workspace.exec());
    const i64 share_rows = ceil_div(max<i64>(job.n / shares, tile_rows), moved_rows) * moved_rows;
    // A parent has more rows than a tile, and at most 8 buckets for each tile. Any two consecutive ranges of one parent
    // overfill a tile, and so does any segment that becomes one.
    const i64 parents = job.n / tile_rows;
    const i64 buckets = ceil_div(job.n << tuning::min_split_depth, tile_rows);
    const i64 cells = buckets + (job.n / share_rows << max_depth);
    most_shares_ = max<i64>(1, parents + job.n / share_rows);  // a segment may be long, and yet fit the finish's tile
    most_ranges_ = (4 * levels + 1) * ceil_div(job.n, tile_rows) + job.n / Short::Tile::capacity;

    BlockLayout layout;
    const auto counts = layout.add<LevelCounts>(levels);
    const auto range_count = layout.add<u32>(1);
    const auto phases = layout.add<PhaseCounters>(1);
    zeroed_words_ = static_cast<i64>(layout.bytes() / sizeof(u32));
    const auto ranges = layout.add<RowRange>(most_ranges_);
    const auto parent_lists = layout.add<LargeBucket>(2 * parents);
    const auto parent_of_share = layout.add<u32>(most_shares_);
    const auto splitters = layout.add<Key>(buckets);
    const auto equal_buckets = layout.add<u8>(buckets);
    const auto bucket_starts = layout.add<i64>(buckets);
    const auto cell_counts = layout.add<u32>(cells);
    const auto cell_starts = layout.add<i64>(cells);
    const auto keys = layout.add<Key>(job.n);
    const auto values = layout.add<Value>(has_values<Value> ? job.n : 0);

    void* const block = workspace.acquire(layout.bytes());
    zeroed_ = static_cast<u32*>(block);
    phases_ = phases.in(block);
    state_.buffers.alternate = {{keys.in(block)}, {values.in(block)}};
    state_.work_list = {levels,           tile_rows,
                        max_depth,        share_rows,
                        counts.in(block), range_count.in(block),
                        ranges.in(block), parent_lists.in(block),
                        parents};
    state_.parent_of_share = parent_of_share.in(block);
    state_.splitters = splitters.in(block);
    state_.equal_buckets = equal_buckets.in(block);
    state_.bucket_starts = bucket_starts.in(block);
    state_.cell_counts = cell_counts.in(block);
    state_.cell_starts = cell_starts.in(block);
  }

  void run() {
    const WorkList& work_list = state_.work_list;
    const Exec& exec = workspace_.exec();
    gpu_for_each(exec, "tessel::sort::clear", zeroed_words_, Zero<u32>{{zeroed_}});
    if constexpr (Segmented) {
      sort_short_segments();
      if (zeroed_ == nullptr) {
        return;
      }
      if constexpr (Order::trusted) {  // each comparator would have these kernels compiled twice
        if (job_.n <= tuning::most_phased_rows) {
          launch_gpu_over(exec, "tessel::sort::long_segments", most_shares_,
                          SortLongSegments<Order, Value>{state_, phases_});
          return;
        }
      }
    } else if (zeroed_ != nullptr) {
      gpu_for_each(exec, "tessel::sort::start", 1, StartWorkList{work_list, job_.n});
    }
    for (state_.level = 0; state_.level < work_list.levels; ++state_.level) {
      launch_gpu_over(exec, "tessel::sort::splitters", work_list.max_parents, ChooseSplitters<Order, Value>{state_});
      launch_gpu_over(exec, "tessel::sort::classify", most_shares_, CountBuckets<Order, Value>{state_});
      launch_gpu_over(exec, "tessel::sort::scan", work_list.max_parents, ScanBuckets<Order, Value>{state_});
      launch_gpu_over(exec, "tessel::sort::scatter", most_shares_, ScatterToBuckets<Order, Value>{state_});
    }
    launch_gpu_over(exec, "tessel::sort::finish", most_ranges_,
                    Finish{job_.order, state_.buffers, work_list.ranges, work_list.range_count, job_.n});
  }

 private:
  void sort_short_segments() const {
    const Exec& exec = workspace_.exec();
    const i64 work = job_.n + job_.segments->count;
    // A whole number of teams for each that is resident, so that the device is as full at the end as at the start.
    const i64 resident = resident_teams<Short>(exec);
    const i64 turns = ceil_div(work, resident * tuning::segment_tiles_per_team * Short::Tile::capacity);
    const i64 work_per_team = max<i64>(tuning::least_segment_work, ceil_div(work, turns * resident));
    launch_gpu(exec, "tessel::sort::segments", ceil_div(work, work_per_team),
               Short{job_.order, job_.rows, *job_.segments, state_.work_list, work_per_team,
                     job_.n <= job_.segments->count * Short::ByLanes::most_rows});
  }

  Workspace<Exec>& workspace_;
  const SortJob<Order, Value>& job_;
  SplitLevel<Order, Value> state_;
  /// The counts of the work list. Null if all rows fit a tile, and there is none.
  u32* zeroed_ = nullptr;
  i64 zeroed_words_ = 0;
  PhaseCounters* phases_ = nullptr;
  i64 most_shares_ = 0;
  i64 most_ranges_ = 1;
};

}  // namespace tessel::detail::sort
